// Arrays that are known to be apart need no test.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-scops>' -disable-output %t.ll | FileCheck %s
// CHECK: array a
// CHECK-NOT: may overlap

void f(long n, long m, double a[restrict][256], double b[restrict][256]) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
