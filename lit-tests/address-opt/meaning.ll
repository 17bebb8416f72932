; A constant leaves an extension only if the matching flag says that the sum does not wrap.
; RUN: %opt -mtriple=nvptx64 -passes=polly-address-opt -S %s | FileCheck %s

target datalayout = "e-p3:32:32-i64:64"

; CHECK-LABEL: @signed(
; CHECK: getelementptr i8, ptr [[ROW:%.*]], i64 8
; CHECK: getelementptr i8, ptr [[ROW]], i64 12
define void @signed(ptr %p, i32 %i) {
  %i1 = add nsw i32 %i, 1
  %x1 = sext i32 %i1 to i64
  %a1 = getelementptr inbounds i32, ptr %p, i64 %x1
  store i32 0, ptr %a1
  %i2 = add nsw i32 %i, 2
  %x2 = sext i32 %i2 to i64
  %a2 = getelementptr inbounds i32, ptr %p, i64 %x2
  store i32 0, ptr %a2
  %i3 = add nsw i32 %i, 3
  %x3 = sext i32 %i3 to i64
  %a3 = getelementptr inbounds i32, ptr %p, i64 %x3
  store i32 0, ptr %a3
  ret void
}

; CHECK-LABEL: @unsigned(
; CHECK: getelementptr i8, ptr [[ROW:%.*]], i64 8
; CHECK: getelementptr i8, ptr [[ROW]], i64 12
define void @unsigned(ptr %p, i32 %i) {
  %i1 = add nuw i32 %i, 1
  %x1 = zext i32 %i1 to i64
  %a1 = getelementptr inbounds i32, ptr %p, i64 %x1
  store i32 0, ptr %a1
  %i2 = add nuw i32 %i, 2
  %x2 = zext i32 %i2 to i64
  %a2 = getelementptr inbounds i32, ptr %p, i64 %x2
  store i32 0, ptr %a2
  %i3 = add nuw i32 %i, 3
  %x3 = zext i32 %i3 to i64
  %a3 = getelementptr inbounds i32, ptr %p, i64 %x3
  store i32 0, ptr %a3
  ret void
}

; CHECK-LABEL: @signed_may_wrap(
; CHECK: store i32 0, ptr %a2
; CHECK: store i32 0, ptr %a3
define void @signed_may_wrap(ptr %p, i32 %i) {
  %i1 = add nuw i32 %i, 1
  %x1 = sext i32 %i1 to i64
  %a1 = getelementptr inbounds i32, ptr %p, i64 %x1
  store i32 0, ptr %a1
  %i2 = add nuw i32 %i, 2
  %x2 = sext i32 %i2 to i64
  %a2 = getelementptr inbounds i32, ptr %p, i64 %x2
  store i32 0, ptr %a2
  %i3 = add nuw i32 %i, 3
  %x3 = sext i32 %i3 to i64
  %a3 = getelementptr inbounds i32, ptr %p, i64 %x3
  store i32 0, ptr %a3
  ret void
}

; CHECK-LABEL: @unsigned_may_wrap(
; CHECK: store i32 0, ptr %a2
; CHECK: store i32 0, ptr %a3
define void @unsigned_may_wrap(ptr %p, i32 %i) {
  %i1 = add nsw i32 %i, 1
  %x1 = zext i32 %i1 to i64
  %a1 = getelementptr inbounds i32, ptr %p, i64 %x1
  store i32 0, ptr %a1
  %i2 = add nsw i32 %i, 2
  %x2 = zext i32 %i2 to i64
  %a2 = getelementptr inbounds i32, ptr %p, i64 %x2
  store i32 0, ptr %a2
  %i3 = add nsw i32 %i, 3
  %x3 = zext i32 %i3 to i64
  %a3 = getelementptr inbounds i32, ptr %p, i64 %x3
  store i32 0, ptr %a3
  ret void
}

; CHECK-LABEL: @short_pointer(
; CHECK: getelementptr i8, ptr addrspace(3) [[ROW:%.*]], i32 8
; CHECK: getelementptr i8, ptr addrspace(3) [[ROW]], i32 12
define void @short_pointer(ptr addrspace(3) %p, i16 %i) {
  %i1 = add nsw i16 %i, 1
  %x1 = sext i16 %i1 to i32
  %a1 = getelementptr inbounds i32, ptr addrspace(3) %p, i32 %x1
  store i32 0, ptr addrspace(3) %a1
  %i2 = add nsw i16 %i, 2
  %x2 = sext i16 %i2 to i32
  %a2 = getelementptr inbounds i32, ptr addrspace(3) %p, i32 %x2
  store i32 0, ptr addrspace(3) %a2
  %i3 = add nsw i16 %i, 3
  %x3 = sext i16 %i3 to i32
  %a3 = getelementptr inbounds i32, ptr addrspace(3) %p, i32 %x3
  store i32 0, ptr addrspace(3) %a3
  ret void
}

; The known sum may overflow where the address does not, so it loses its flags when the address reuses it.
; CHECK-LABEL: @known_sum(
; CHECK: %ac = add i64 %a, %c
; CHECK: %ace = add i64 %ac, %e
; CHECK: %known = add i64 %ace, %d
; CHECK-NEXT: [[SUM:%.*]] = add i64 %known, %b
; CHECK-NEXT: getelementptr i8, ptr %p, i64 [[SUM]]
define i64 @known_sum(ptr %p, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e) {
  %ac = add nsw i64 %a, %c
  %ace = add nsw i64 %ac, %e
  %known = add nsw i64 %ace, %d
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %c
  %abcd = add i64 %abc, %d
  %all = add i64 %abcd, %e
  %cell = getelementptr i8, ptr %p, i64 %all
  store i8 0, ptr %cell
  ret i64 %known
}
