// Iterations whose results are overwritten are removed.
// RUN: %plain_clang -O0 -Xclang -disable-O0-optnone -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=polly-dce -polly-trace -pass-remarks=polly %t.ll -o %t.bc 2>&1 | FileCheck %s
// RUN: %plain_clang %t.ll -o %t.plain && %t.plain > %t.expected
// RUN: %plain_clang %t.bc -o %t.new && %t.new 2> %t.trace | diff %t.expected -
// RUN: grep 'polly: optimized f' %t.trace
// CHECK: optimized loop nest: {{.*}}removed iterations

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] = 1 / b[i][j];
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] = 2 * b[i][j];
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
