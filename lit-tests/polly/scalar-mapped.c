// An accumulator lives in the cell that it ends up in. With -polly-enable-delicm=0 it needs a buffer.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --polly=-polly-enable-delicm=0 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OFF
// CHECK-NOT: expanded
// CHECK: reordered
// OFF: expanded 1 scalar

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
