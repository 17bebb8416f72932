; for (i < n) { s = 0; for (j < m) s += b[j] ^ i; a[i] = s; }, with the outer ID !0 that a test appends.
target triple = "x86_64-unknown-linux-gnu"

define void @nest(ptr noalias %a, ptr noalias %b, i64 %n, i64 %m) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %s = phi i64 [ 0, %outer ], [ %new, %inner ]
  %pb = getelementptr inbounds i64, ptr %b, i64 %j
  %x = load i64, ptr %pb
  %y = xor i64 %x, %i
  %new = add i64 %s, %y
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %m
  br i1 %j.more, label %inner, label %latch
latch:
  %pa = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %new, ptr %pa
  %i.next = add nuw nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %outer, label %exit, !llvm.loop !0
exit:
  ret void
}
