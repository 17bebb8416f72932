// A call through a pointer rejects the nest.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-detect>' -disable-output %t.ll | FileCheck %s
// CHECK: region {{.*}}: rejected
// CHECK-NEXT: line {{[0-9]+}}: it calls a function through a pointer

void (*touch)(double *);

void f(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      touch(&a[i][j]);
}
