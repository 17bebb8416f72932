// The pass takes unoptimized front-end output, as a module pass and as a function pass.
// RUN: %plain_clang -O0 -Xclang -disable-O0-optnone -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=polly -polly-trace -pass-remarks=polly %t.ll -o %t.bc 2>&1 | FileCheck %s
// RUN: %plain_clang %t.ll -o %t.plain && %t.plain > %t.expected
// RUN: %plain_clang %t.bc -o %t.new && %t.new 2> %t.trace | diff %t.expected -
// RUN: grep 'polly: optimized f' %t.trace
// RUN: %opt -passes='function(polly)' -polly-trace %t.ll -o - | cmp %t.bc -
// CHECK: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(int n, Row *c, Row *a, Row *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

int main(void) {
  fill();
  f(N, C, A, B);
  show();
}
