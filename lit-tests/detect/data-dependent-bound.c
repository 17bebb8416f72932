// A loop that ends on data is rejected.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-detect>' -disable-output %t.ll | FileCheck %s
// CHECK: : rejected
// CHECK-NEXT: when the loop ends depends on data

void f(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; b[i][j] > 0; j++)
      a[i][j] = 1;
}
