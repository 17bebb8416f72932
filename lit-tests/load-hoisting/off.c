// With hoisting off, the remark names the option.
// RUN: %same_output %s -O3 -fno-strict-aliasing --polly=-polly-invariant-load-hoisting=0 2>&1 | FileCheck %s
// CHECK: not optimized: {{.*}}-polly-invariant-load-hoisting is off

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
