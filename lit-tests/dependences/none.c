// Even and odd cells never meet.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-dependences>' -disable-output %t.ll | FileCheck %s
// CHECK: region
// CHECK-NOT: {{RAW|WAR|WAW}}

void f(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      a[i][2 * j] = a[i][2 * j + 3] + b[i][j];
}
