; for (i = 0; i < n; i++) { a[i + 1] = a[i] * b[i]; c[i] *= 3; }, with the ID !0 that a test appends.
target triple = "x86_64-unknown-linux-gnu"

define void @cycle(ptr %a, ptr %b, ptr %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %pa = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %pa
  %pb = getelementptr inbounds i32, ptr %b, i64 %i
  %y = load i32, ptr %pb
  %product = mul i32 %x, %y
  %pa1 = getelementptr inbounds i32, ptr %a, i64 %next
  store i32 %product, ptr %pa1
  %pc = getelementptr inbounds i32, ptr %c, i64 %i
  %z = load i32, ptr %pc
  %triple = mul i32 %z, 3
  store i32 %triple, ptr %pc
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
