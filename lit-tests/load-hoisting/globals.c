// Bounds, strides and base pointers in globals become parameters.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f -fno-strict-aliasing 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}hoisted{{.*}}reordered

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
