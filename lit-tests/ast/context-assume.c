// An assumption shows that rows are not overrun, which spares the guard that test.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-ast>' -disable-output %t.ll | FileCheck %s
// RUN: %opt -passes='print<polly-ast>' -polly-ast-use-context=0 -disable-output %t.ll \
// RUN:   | FileCheck %s --check-prefix=OFF
// CHECK: guard:
// CHECK-NOT: shape:
// CHECK: for (c0
// OFF: shape:

void f(long n, long m, double a[][256], double b[][256]) {
  __builtin_assume(m <= 200);
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
