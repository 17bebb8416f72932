// A branch on data makes the write conditional.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-scops>' -disable-output %t.ll | FileCheck %s
// CHECK: fcmp
// CHECK: only if
// CHECK-NEXT: write {{.*}} -> a[i0, i1]

void f(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      if (b[i][j] > 0)
        a[i][j] = 1;
}
