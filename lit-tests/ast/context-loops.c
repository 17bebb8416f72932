// A known fact takes the minimum out of a loop bound, unless -polly-ast-use-context=0.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-ast>' -polly-reschedule=0 -disable-output %t.ll | FileCheck %s
// RUN: %opt -passes='print<polly-ast>' -polly-reschedule=0 -polly-ast-use-context=0 -disable-output %t.ll \
// RUN:   | FileCheck %s --check-prefix=OFF
// CHECK: for (c0
// CHECK-NOT: min(
// OFF: for (c1 {{.*}}min(

void f(long n, long m, double a[][256], double b[][256]) {
  __builtin_assume(n <= m);
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      if (j <= i)
        a[i][j] += b[i][j];
}
