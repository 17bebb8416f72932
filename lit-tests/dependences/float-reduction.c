// A floating-point sum is a reduction only under `reassoc`.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-dependences>' -disable-output %t.ll | FileCheck %s
// CHECK-LABEL: function strict
// CHECK-NOT: reduction on
// CHECK: RAW on a
// CHECK-NOT: reduction on
// CHECK-LABEL: function relaxed
// CHECK: reduction on a

void strict(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      a[0][j] += b[i][j];
}

void relaxed(long n, long m, double a[][256], double b[][256]) {
  #pragma clang fp reassociate(on)
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      a[0][j] += b[i][j];
}
