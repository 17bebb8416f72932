// Threads leave errno as the serial loop does, and none start inside the user's parallel region.
// RUN: env OMP_NUM_THREADS=3 %same_output %s -O3 -fopenmp --polly=-polly-parallel --threaded=growth --threaded=pull
// RUN: %clang -O3 -fopenmp -DGUEST -mllvm -polly -mllvm -polly-parallel -mllvm -polly-trace %s -lm -o %t
// RUN: env OMP_NUM_THREADS=3 OMP_MAX_ACTIVE_LEVELS=2 %t 2>&1 | FileCheck %s --implicit-check-not=threaded
// CHECK: fallback growth
#include "../Inputs/data.h"
#include <errno.h>
#include <math.h>

KERNEL void growth(int n, Row *out, Row *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[i][j] = exp(a[i][j]);
}

KERNEL void pull(int n, Row *out, Row *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[i][j] = 1 / sqrt(1e6 + a[i][j]) / (2 + a[i][j] * a[i][j]);
}

int main(void) {
#ifdef GUEST
#pragma omp parallel
#pragma omp single
#endif
  for (int row = -1; row < 250; row += 50) {
    fill();
    if (row >= 0) A[row][7] = 1000;
    errno = EINTR;
    growth(N + M, C, A);
    printf("%d\n", errno), show();
    if (row >= 0) A[row][7] = -1e9;
    errno = EINTR;
    pull(N + M, C, A);
    printf("%d\n", errno);
  }
}
