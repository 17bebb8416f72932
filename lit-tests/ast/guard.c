// The guard tests the sizes, the shapes and the overlap before the loops.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-ast>' -disable-output %t.ll | FileCheck %s
// CHECK: guard:
// CHECK-DAG: size:
// CHECK-DAG: shape:
// CHECK-DAG: no overlap:
// CHECK: for (c0

void f(long n, long m, double a[][256], double b[][256]) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
