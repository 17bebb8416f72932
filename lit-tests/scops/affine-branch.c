// A branch on the counters becomes part of the domain.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-scops>' -disable-output %t.ll | FileCheck %s
// CHECK: domain {{.*}}i1 {{.*}}- i0
// CHECK-NOT: only if

void f(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      if (i + j < 100)
        a[i][j] += b[i][j];
}
