; The same code is rewritten or left alone, as the target's addressing modes suggest.
; RUN: %opt -mtriple=riscv64 -mattr=+m -passes=polly-address-opt -pass-remarks=polly-address-opt -S %s 2>%t | FileCheck %s --check-prefixes=CHECK,STEPS
; RUN: FileCheck %s --check-prefix=REMARK < %t
; RUN: %opt -mtriple=x86_64 -passes=polly-address-opt -S %s | FileCheck %s --check-prefixes=CHECK,FOLDS
; RUN: %opt -mtriple=aarch64 -passes=polly-address-opt -S %s | FileCheck %s --check-prefixes=CHECK,FOLDS

; REMARK: remark: {{.*}} rewrote address arithmetic (addresses: 2, instructions saved: about 2)
; REMARK-NOT: remark

; Splitting off the 5 would keep two indices live.
; CHECK-LABEL: @live_index(
; CHECK: %a = getelementptr inbounds i32, ptr %p, i64 %x
; CHECK: %b = getelementptr inbounds i32, ptr %q, i64 %x
define i64 @live_index(ptr %p, ptr %q, i32 %i) {
  %j = add nsw i32 %i, 5
  %x = sext i32 %j to i64
  %a = getelementptr inbounds i32, ptr %p, i64 %x
  %b = getelementptr inbounds i32, ptr %q, i64 %x
  store i32 0, ptr %a
  store i32 0, ptr %b
  ret i64 %x
}

; CHECK-LABEL: @multiples(
; FOLDS: %c = getelementptr inbounds i32, ptr %p, i64 %s3
; STEPS: [[STEP:%.*]] = shl i64 %s, 2
; STEPS: [[SECOND:%.*]] = getelementptr i8, ptr %a, i64 [[STEP]]
; STEPS: [[THIRD:%.*]] = getelementptr i8, ptr [[SECOND]], i64 [[STEP]]
; STEPS: store i32 0, ptr [[THIRD]]
define void @multiples(ptr %p, i64 %s) {
  %s2 = shl nsw i64 %s, 1
  %s3 = mul nsw i64 %s, 3
  %a = getelementptr inbounds i32, ptr %p, i64 %s
  %b = getelementptr inbounds i32, ptr %p, i64 %s2
  %c = getelementptr inbounds i32, ptr %p, i64 %s3
  store i32 0, ptr %a
  store i32 0, ptr %b
  store i32 0, ptr %c
  ret void
}
