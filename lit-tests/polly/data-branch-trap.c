// A division stays under the test that protects it.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --polly=-polly-process-unprofitable 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest:

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      int divisor = 3 * b[i][j];
      if (divisor)
        a[i][j] += 1000 / divisor;
    }
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
