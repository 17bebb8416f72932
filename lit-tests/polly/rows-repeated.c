// A written row that appears twice takes the original loops.
// RUN: %same_output %s -O3 -Rpass=polly --fallback=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered{{.*}}checks the row pointers

#include "../Inputs/data.h"

KERNEL void f(int n, double **c, double **a, double **b) {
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
  double *a[ROW], *b[ROW], *c[ROW];
  for (int i = 0; i < ROW; i++)
    a[i] = A[i * 7 % ROW], b[i] = B[ROW - 1 - i], c[i] = C[i * 37 % ROW];
  c[90] = c[2];
  f(N, c, a, b);
  show();
}
