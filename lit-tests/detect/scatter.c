// A store at a loaded index rejects the nest.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-detect>' -disable-output %t.ll | FileCheck %s
// CHECK: region {{.*}}: rejected
// CHECK-NEXT: line {{[0-9]+}}: the address of a store to `a` is not a linear function {{.*}} the floating-point value of `b`

void f(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      a[i][(long)b[i][j]] += 1;
}
