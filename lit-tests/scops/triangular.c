// A triangular nest keeps the coordinates of its source.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-scops>' -disable-output %t.ll | FileCheck %s
// CHECK: domain {{.*}}i0 <= i1 < n
// CHECK: write {{.*}} -> a[i0, i1]

void f(long n, double a[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = i; j < n; j++)
      a[i][j] += 1;
}
