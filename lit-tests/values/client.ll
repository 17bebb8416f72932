; Another plugin asks through the C++ header.
; RUN: %plain_clangxx -shared -fPIC -Wall -Werror %llvm_cxxflags -I%S/../../include \
; RUN:   %S/../../examples/value-client/LoopReport.cpp -o %t.so
; RUN: %opt -load-pass-plugin=%t.so -passes=loop-report -disable-output %s | FileCheck %s
; RUN: opt-22 -load-pass-plugin=%t.so -load-pass-plugin=%plugin -passes=loop-report -disable-output %s | FileCheck %s

; RUN: not opt-22 -load-pass-plugin=%t.so -passes=loop-report -disable-output %s 2>&1 | FileCheck %s --check-prefix=ALONE
; ALONE: error: polly-rs is not loaded

; RUN: %opt -load-pass-plugin=%t.so -polly-value-computeout=1 -passes=loop-report -disable-output %s \
; RUN:   | FileCheck %s --check-prefix=BUDGET
; BUDGET: shift: loop loop may be infinite
; BUDGET-NEXT: trip count None, at most None
; BUDGET: may depend on the write to a{{$}}

; RUN: %opt -load-pass-plugin=%t.so -passes='loop-report,loop-report,invalidate<all>,loop-report' -debug-pass-manager \
; RUN:   -disable-output %s 2>&1 >/dev/null | FileCheck %s --check-prefix=CACHE --implicit-check-not='analysis: polly-rs:values on shift'
; CACHE: Running analysis: polly-rs:values on shift
; CACHE: Invalidating analysis: polly-rs:values on shift
; CACHE: Running analysis: polly-rs:values on shift

; CHECK-LABEL: shift: loop loop is finite
; CHECK-NEXT: trip count %n, at most 2147483647
; CHECK-NEXT: loop runs if {{.*}}le(add(iteration(%loop), 1), %n)
; CHECK-NEXT: i = iteration(%loop) in [0, 2147483646]
; CHECK-NEXT: inside always holds
; CHECK-NEXT: back = sub(iteration(%loop), 2) in [-2, 2147483644]
; CHECK-NEXT: next = add(iteration(%loop), 1) in [1, 2147483647]
; CHECK-NEXT: reads a from -8 to sub(mul(4, %n), 8)
; CHECK-NEXT: may depend on the write to a [2, 2]
; CHECK-NEXT: writes a from 0 to mul(4, %n)
define void @shift(ptr %a, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inside = icmp slt i32 %i, %n
  %back = sub nsw i32 %i, 2
  %from = getelementptr inbounds i32, ptr %a, i32 %back
  %to = getelementptr inbounds i32, ptr %a, i32 %i
  %x = load float, ptr %from
  store float %x, ptr %to
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare i1 @ready()

; CHECK-LABEL: wait: loop loop may be infinite
; CHECK-NEXT: trip count None, at most None
; CHECK: has an opaque call
define void @wait() {
entry:
  br label %loop
loop:
  %done = call i1 @ready()
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
