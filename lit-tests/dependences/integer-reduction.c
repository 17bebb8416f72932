// The updates of an integer sum may run in any order.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-dependences>' -disable-output %t.ll | FileCheck %s
// CHECK: reduction on sum
// CHECK-NOT: {{RAW|WAR|WAW}}

void f(long n, long m, int *sum, int a[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      sum[j] += a[i][j];
}
