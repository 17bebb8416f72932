// The model has a context, assumptions, arrays, and for each statement a domain, a schedule and accesses.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-scops>' -disable-output %t.ll | FileCheck %s
// CHECK: context
// CHECK: assumptions
// CHECK-DAG: array a at a + 0, strides [2048, 8], live out
// CHECK-DAG: array b at b + 0, strides [2048, 8]
// CHECK: may overlap
// CHECK: domain {{.*}}S0[i0, i1] : 0 <= i0 < n and 0 <= i1 < m }
// CHECK: schedule { S0[i0, i1] -> [0, i0, 0, i1, 0] }
// CHECK: read { S0[i0, i1] -> b[i1, 1 + i0] }
// CHECK: fmul
// CHECK: write {{.*}} to { S0[i0, i1] -> a[i0, i1] }

void f(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      a[i][j] = 3 * b[j][i + 1];
}
