; RUN: %opt -passes=polly-value-opt -S %s | FileCheck %s

declare void @use(i32)
declare void @gone()

; CHECK-LABEL: @ranges(
; CHECK: %rest = sub nuw nsw i32 %n, %i
; CHECK: udiv i32 %rest, 3
; CHECK: %below = add nsw i32 %i, -1
; CHECK: srem i32 %below, 3
; CHECK: %far = add nuw i32 %i, 2
; CHECK: %next = add nuw nsw i32 %i, 1
define void @ranges(i32 %n) {
entry:
  %runs = icmp sgt i32 %n, 0
  br i1 %runs, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %rest = sub i32 %n, %i
  %third = sdiv i32 %rest, 3
  call void @use(i32 %third)
  %below = add i32 %i, -1
  %phase = srem i32 %below, 3
  call void @use(i32 %phase)
  %far = add i32 %i, 2
  call void @use(i32 %far)
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @redundant(
; CHECK: %i = phi
; CHECK-NEXT: call void @use(i32 %i)
; CHECK-NEXT: call void @use(i32 %i)
; CHECK-NEXT: call void @use(i32 1)
define void @redundant(i32 noundef %n) {
entry:
  %half = sdiv i32 %n, 2
  %runs = icmp sgt i32 %half, 0
  br i1 %runs, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %twice = shl i32 %i, 1
  %odd = add i32 %twice, 1
  %back = sdiv i32 %odd, 2
  call void @use(i32 %back)
  %clamped = call i32 @llvm.smin.i32(i32 %i, i32 %n)
  call void @use(i32 %clamped)
  %parity = srem i32 %odd, 2
  call void @use(i32 %parity)
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %half
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; The earlier value is poison for some arguments that the later one takes, or through a flag that is not modelled.
; CHECK-LABEL: @poison(
; CHECK: %wrapping = add i32 %n, 1
; CHECK: %sum = add i32 %m, 1
; CHECK: call void @use(i32 %sum)
define void @poison(i32 %n, i32 %m) {
  %strict = add nsw i32 %n, 1
  call void @use(i32 %strict)
  %wrapping = add i32 %n, 1
  call void @use(i32 %wrapping)
  %bits = or disjoint i32 %m, 1
  call void @use(i32 %bits)
  %sum = add i32 %m, 1
  call void @use(i32 %sum)
  ret void
}

; The loop stays for its call.
; CHECK-LABEL: @closed_form(
; CHECK: call void @use
; CHECK: exit:
; CHECK-NOT: phi
; CHECK: ret i32
define i32 @closed_form(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ %n, %entry ], [ %lower, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %lower = add nsw i32 %j, -1
  %again = icmp slt i32 %next, %lower
  br i1 %again, label %loop, label %exit
exit:
  %last = phi i32 [ %next, %loop ]
  ret i32 %last
}

; CHECK-LABEL: @protected(
; CHECK: call void @gone()
; CHECK: !llvm.loop
; CHECK: !llvm.loop
define void @protected() {
entry:
  br label %checked
checked:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %fails = icmp sgt i32 %i, 100
  br i1 %fails, label %fail, label %latch
fail:
  call void @gone()
  br label %latch
latch:
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, 50
  br i1 %again, label %checked, label %empty, !llvm.loop !0
empty:
  %j = phi i32 [ 0, %latch ], [ %after, %empty ]
  %after = add i32 %j, 1
  %more = icmp slt i32 %after, 50
  br i1 %more, label %empty, label %exit, !llvm.loop !2
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.disable_nonforced"}
!2 = distinct !{!2, !1}
