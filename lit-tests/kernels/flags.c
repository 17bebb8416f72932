// A test of a flag around a product leaves its domain convex, and a sum that ends in a division waits in its cell.
// RUN: %same_output %s -Rpass=polly --polly=-polly-process-unprofitable --optimized=flagged,solve 2>&1 | FileCheck %s

#include "../Inputs/matrices.h"

static volatile int flags[] = {-3, 0, 7};
KERNEL void flagged(long n, long m, long p, double *c, const double *a, const double *b) {
  int flag = flags[n % 3];
  // CHECK: :[[@LINE+1]]:{{.*}}packed matrix kernel
  FOR(i, 0, n) FOR(j, 0, m) {
    c[i * m + j] *= 2;
    if (flag) FOR(k, 0, p) c[i * m + j] += a[i * p + k] * b[k * m + j];
  }
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(solve, double, double) {
  FOR(j, 0, n) FOR(i, 0, n) {
    double sum = 3 * c[j * n + i];
    FOR(k, 0, i) sum -= a[i * n + k] * c[j * n + k];
    c[j * n + i] = sum / a[i * n + i];
  }
}

int main(void) {
  RUN(flagged, F64, F64);
  RUN(solve, F64, F64, .square = 1, .dominant = 1);
}
