// The printer gives the first reason, or with -polly-detect-keep-going all of them.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-detect>' -disable-output %t.ll | FileCheck %s
// RUN: %opt -passes='print<polly-detect>' -polly-detect-keep-going -disable-output %t.ll \
// RUN:   | FileCheck %s --check-prefix=ALL
// CHECK: : rejected
// CHECK-NEXT: it calls `first`
// CHECK-NOT: `second`
// ALL: it calls `first`
// ALL-NEXT: it calls `second`

void first(void), second(void);

void f(long n, long m, double a[][256], double b[][256]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      first();
      a[i][j] = 0;
      second();
    }
}
