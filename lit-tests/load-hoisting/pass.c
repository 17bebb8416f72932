// The pass by itself hoists, and keeps the order.
// RUN: %plain_clang -O0 -Xclang -disable-O0-optnone -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=polly-invariant-load-hoisting -polly-trace -pass-remarks=polly %t.ll -o %t.bc 2>&1 | FileCheck %s
// RUN: %plain_clang %t.ll -o %t.plain && %t.plain > %t.expected
// RUN: %plain_clang %t.bc -o %t.new && %t.new 2> %t.trace | diff %t.expected -
// RUN: grep 'polly: optimized f' %t.trace
// CHECK: optimized loop nest: {{.*}}hoisted
// CHECK-NOT: reordered

#include "../Inputs/data.h"

int rows, columns;
double *data;

KERNEL void f(void) {
  for (int j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++)
      data[i * columns + j] += i;
}

int main(void) {
  fill();
  rows = N, columns = M, data = (double *)A;
  f();
  show();
}
