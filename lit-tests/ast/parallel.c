// Each loop is marked parallel or sequential.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-ast>' -polly-reschedule=0 -disable-output %t.ll | FileCheck %s
// CHECK: for (c0 {{.*}} // sequential
// CHECK-NEXT: for (c1 {{.*}} // parallel
// CHECK-NEXT: S0(c0, c1);

void f(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      a[i + 1][j] = a[i][j] + b[i][j];
}
