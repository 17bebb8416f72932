// The valid part of a rejected nest is modelled by itself.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-detect>' -disable-output %t.ll | FileCheck %s
// CHECK: : rejected
// CHECK-NEXT: it calls `step`
// CHECK: : modelled

void step(void);

void f(long n, long m, double a[][256], double b[][256]) {
  for (int t = 0; t < n; t++) {
    step();
    for (long j = 0; j < m; j++)
      for (long i = 0; i < n; i++)
        a[i][j] += b[i][j];
  }
}
