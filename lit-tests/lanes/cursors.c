// Cells that pass a test are packed and unpacked in lanes, and an upwind cell is read without a gather.
// RUN: %same_output %s -O3 -march=native -Rpass=polly --optimized=keep,spread --fallback=keep 2>&1 | FileCheck %s
// RUN: %same_output %s -O3 -march=native --polly=-polly-lanes=always --optimized=upwind
// RUN: %same_output %s -O2 --polly=-polly-lanes=always --optimized=keep,spread,upwind
#include "../Inputs/data.h"

KERNEL int keep(int n, double limit, double *out, const double *a) {
  int count = 0;
  // CHECK: cursors.c:[[@LINE+1]]:{{.*}} packed or unpacked together
  for (int i = 0; i < n; i++)
    if (a[i] > limit) out[count++] = 1 / a[i];
  return count;
}

KERNEL long spread(int n, double limit, double *out, const double *a, const double *packed) {
  long at = 5;
  // CHECK: cursors.c:[[@LINE+1]]:{{.*}} packed or unpacked together
  for (int i = 0; i < n; i++)
    if (a[i] > limit) out[i] = packed[++at];
  return at;
}

// The cursor is data here, so the lanes cannot share one.
// CHECK-NOT: packed or unpacked
KERNEL void ranks(int n, double *out, const double *a) {
  for (int i = 0, count = 0; i < n; i++)
    if (a[i] > 0) out[count] = count, count++;
}

KERNEL void upwind(int n, int row, double *out, const double *wind, const double *q) {
  for (long i = 0; i < n; i++) out[i] = wind[i] * (q[wind[i] < 0 ? i + 1 : i] - q[wind[i] < 0.5 ? i + row : i - row]);
}

int main(void) {
  static volatile double limits[] = {-2, -0.9, 0, 0.9, 2};
  for (int i = 0; i < 5; i++) {
    fill(), printf("%d %ld\n", keep(N, limits[i], C[0], A[0]), spread(M, limits[i], C[1], A[0], B[0]));
    printf("%d\n", keep(N, limits[i], C[2] + 3, C[2])), ranks(N, C[3], A[0]), upwind(N, ROW, C[4], A[i], B[1]), show();
  }
}
