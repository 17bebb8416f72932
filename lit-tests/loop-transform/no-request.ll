; A function without a request is not even brought into canonical form.
; RUN: %opt -passes=verify -S %s -o %t.before
; RUN: %opt -passes=polly-loop-transform -S %s -o %t.after
; RUN: diff %t.before %t.after

define i64 @count(i64 %n, i1 %skip) {
entry:
  %slot = alloca i64
  br i1 %skip, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr %slot
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  %last = load i64, ptr %slot
  ret i64 %last
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.vectorize.width", i32 4}}
