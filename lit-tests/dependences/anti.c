// A write after a read.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-dependences>' -disable-output %t.ll | FileCheck %s
// CHECK: WAR on a: {{.*}}S0[i0, i1] -> S0[i0, 2 + i1]
// CHECK-NOT: on a

void f(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      a[i][j] = a[i][j + 2] + b[i][j];
}
