// Recurrences along a row overlap in wavefronts.
// RUN: %same_output %s -Rpass=polly --polly=-polly-process-unprofitable \
// RUN:   --optimized=prefix,sweep,seidel,corners,far_corner,backwards 2>&1 \
// RUN:   | FileCheck %s
// RUN: %same_output %s -O3 -g -march=native --expect-optimized-path

#include "../Inputs/matrices.h"

// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(prefix, double, double) {
  FOR(i, 0, n) FOR(j, 1, m)
    c[i * m + j] += 0.3 * c[i * m + j - 1];
}

// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(sweep, double, double) {
  FOR(i, 1, n) FOR(j, 1, m)
    c[i * m + j] = 0.4 * (c[i * m + j - m] + c[i * m + j - 1]) + c[i * m + j];
}

ROUTINE(seidel, double, double) {
  FOR(t, 0, 2) FOR(i, 1, n - 1) FOR(j, 1, m - 1)
    c[i * m + j] = (c[i * m + j - m] + c[i * m + j - 1] + c[i * m + j + 1] + c[i * m + j + m]) / 4.1;
}

// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(corners, double, double) {
  FOR(i, 1, n - 1) FOR(j, 1, m - 1)
    c[i * m + j] = (c[i * m + j - 1] + c[i * m + j - m + 1] + c[i * m + j + m - 1]) / 3.1;
}

ROUTINE(far_corner, double, double) {
  FOR(i, 1, n) FOR(j, 1, m - 3)
    c[i * m + j] = (c[i * m + j - 1] + c[i * m + j - m + 3]) / 2.1;
}

// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(backwards, double, double) {
  DOWN(i, 0, n - 1) DOWN(j, 0, m - 1)
    c[i * m + j] = (c[i * m + j + 1] + c[i * m + j + m] + c[i * m + j]) / 2.1;
}

int main(void) {
  RUN(prefix, F64, F64);
  RUN(sweep, F64, F64);
  RUN(seidel, F64, F64);
  RUN(corners, F64, F64);
  RUN(far_corner, F64, F64);
  RUN(backwards, F64, F64);
}
