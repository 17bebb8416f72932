// Three grids that rotate, two that a parity picks, and one that is copied back whole are all tiled in time.
// RUN: %same_output %s -O3 -Rpass=polly --polly=-polly-process-unprofitable --optimized=wave,parity,copied,volume --fallback=copied 2>&1 | FileCheck %s
#include "../Inputs/data.h"
#include <string.h>

#define INSIDE for (int i = 1; i < n - 1; i++) for (int j = 1; j < m - 1; j++)
#define AROUND(a) (a[(i - 1) * m + j] + a[(i + 1) * m + j] + a[i * m + j - 1] + a[i * m + j + 1])

// CHECK: rotated.c:[[@LINE+2]]:{{.*}} optimized loop nest
KERNEL double *wave(int steps, int n, int m, double *old, double *now, double *new) {
  for (int t = 0; t < steps; t++) {
    INSIDE new[i * m + j] = 0.4 * AROUND(now) - old[i * m + j];
    double *other = old;
    old = now, now = new, new = other;
  }
  return now;
}

// CHECK: rotated.c:[[@LINE+2]]:{{.*}} tiled line [[@LINE+2]] by 32, {{.*}} by 8
KERNEL void parity(int steps, int n, int m, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    double *from = t % 2 ? b : a, *to = t % 2 ? a : b;
    INSIDE to[i * m + j] = 0.25 * AROUND(from);
  }
}

// CHECK: rotated.c:[[@LINE+2]]:{{.*}} tiled line [[@LINE+2]] by 32, {{.*}} by 8
KERNEL void copied(int steps, int n, int m, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    INSIDE b[i * m + j] = 0.25 * AROUND(a);
    memmove(a, b, sizeof *a * n * m);
  }
}

// The length is only known by its ends, and need not be that of the grid.
// CHECK: rotated.c:[[@LINE+2]]:{{.*}} tiled line [[@LINE+2]] by 32, {{.*}} by 8
KERNEL void volume(int steps, int n, int m, double *a, double *b, double *end) {
  for (int t = 0; t < steps; t++) {
    INSIDE b[i * m + j] = 0.25 * AROUND(a);
    memcpy(a, b, (char *)end - (char *)b);
  }
}

int main(void) {
  static volatile int steps[] = {0, 1, 2, 3, 4, 70, 71};
  for (int i = 0; i < 7; i++) {
    fill(), printf("%d\n", wave(steps[i], N, M, A[0], B[0], C[0]) == A[0]), show();
    parity(steps[i], N, M, A[0], B[0]), copied(steps[i], N, M, B[0], C[0]), copied(steps[i], N, M, A[0], A[1]), show();
    volume(steps[i], N, M, A[0], C[0], C[0] + N * M + (i - 5) * 7), show();
  }
}
