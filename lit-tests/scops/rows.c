// A table of row pointers is one array.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-scops>' -disable-output %t.ll | FileCheck %s
// CHECK: array {{.*}} at rows of a

void f(long n, long m, double **a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      a[i][j] += 1;
}
