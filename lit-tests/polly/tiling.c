// A tiled product has the same bits, with computed sizes and with sizes that leave partial tiles.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --polly=-polly-pattern-matching-based-opts=0 2>&1 | FileCheck %s
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --polly=-polly-tile-sizes=24,40,7 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}tiled

#include "../Inputs/data.h"

KERNEL void f(int n, double c[n][n], double a[n][n], double b[n][n]) {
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
  f(N, (void *)C, (void *)A, (void *)B);
  show();
}
