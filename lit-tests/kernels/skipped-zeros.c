// The reference BLAS skips a zero factor, so NaN and infinity in the other must not spread.
// RUN: %same_output %s -Rpass=polly --polly=-polly-process-unprofitable \
// RUN:   --optimized=skipping,skipping_columns,skipping_triangle,not_skipping 2>&1 \
// RUN:   | FileCheck %s
// RUN: %same_output %s -O3 -g -march=native --expect-optimized-path

#include "../Inputs/matrices.h"

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(skipping, double, double) {
  FOR(j, 0, m) FOR(k, 0, p)
    if (b[j * p + k] != 0) {
      double factor = 1.3 * b[j * p + k];
      FOR(i, 0, n) c[j * n + i] += factor * a[k * n + i];
    }
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(skipping_columns, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    if (b[k * m + j] != 0) c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(skipping_triangle, double, double) {
  FOR(j, 0, n) FOR(k, 0, n)
    if (b[k * n + j] != 0)
      FOR(i, j, n) c[j * n + i] += b[k * n + j] * a[k * n + i];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(not_skipping, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += a[i * p + k] * b[k * m + j];
}

int main(void) {
  RUN(skipping, F64, F64, .zeros = 1);
  RUN(skipping_columns, F64, F64, .zeros = 1);
  RUN(skipping_triangle, F64, F64, .square = 1, .zeros = 1);
  RUN(not_skipping, F64, F64, .zeros = 1);
}
