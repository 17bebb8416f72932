; for (i = 0; i < n; i++) a[i] += 1, with the ID !0 that a test appends.
target triple = "x86_64-unknown-linux-gnu"

define void @single(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds float, ptr %a, i64 %i
  %old = load float, ptr %p
  %new = fadd float %old, 1.0
  store float %new, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
