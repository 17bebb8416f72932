// A write after a write.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-dependences>' -disable-output %t.ll | FileCheck %s
// CHECK: WAW on a: {{.*}}S0[i0, i1] -> S0[o0, i1]

void f(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      a[0][j] = b[i][j];
}
