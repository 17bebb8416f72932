// Grids that trade places are tiled in time, for even and odd numbers of steps. One grid in both roles falls back.
// RUN: %same_output %s -O3 -Rpass=polly --polly=-polly-process-unprofitable --optimized=relax --fallback=relax 2>&1 | FileCheck %s
#include "../Inputs/data.h"

// CHECK: swapped.c:[[@LINE+2]]:{{.*}} tiled line [[@LINE+2]]
KERNEL double *relax(int steps, int n, int m, double *old, double *new) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        new[i * m + j] = 0.25 * (old[(i - 1) * m + j] + old[(i + 1) * m + j] + old[i * m + j - 1] + old[i * m + j + 1]);
    double *other = old;
    old = new, new = other;
  }
  return old;
}

int main(void) {
  static volatile int steps[] = {0, 1, 2, 3, 70, 71};
  for (int i = 0; i < 6; i++) fill(), printf("%d\n", relax(steps[i], N, M, A[0], B[0]) == A[0]), show();
  relax(steps[4], N, M, C[0], C[0]), show();
}
