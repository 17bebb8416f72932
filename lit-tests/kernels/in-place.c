// Products, solves and factorizations that read their own results.
// RUN: %same_output %s -Rpass=polly --polly=-polly-process-unprofitable \
// RUN:   --optimized=trmm,trsm,trsm_backwards,lu,lu_by_rows,cholesky,shortest_paths 2>&1 \
// RUN:   | FileCheck %s
// RUN: %same_output %s -O3 -g -march=native --expect-optimized-path

#include "../Inputs/matrices.h"

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(trmm, double, double) {
  FOR(i, 0, n) FOR(j, 0, n) FOR(k, i + 1, n)
    c[i * n + j] += a[k * n + i] * c[k * n + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(trsm, double, double) {
  FOR(i, 0, n) FOR(j, 0, n) {
    FOR(k, 0, i) c[i * n + j] -= a[i * n + k] * c[k * n + j];
    c[i * n + j] /= a[i * n + i];
  }
}

ROUTINE(trsm_backwards, double, double) {
  FOR(j, 0, n) DOWN(k, 0, n) {
    c[j * n + k] /= a[k * n + k];
    FOR(i, 0, k) c[j * n + i] -= c[j * n + k] * a[k * n + i];
  }
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(lu, double, double) {
  FOR(k, 0, n) {
    FOR(i, k + 1, n) c[i * n + k] /= c[k * n + k];
    FOR(i, k + 1, n) FOR(j, k + 1, n) c[i * n + j] -= c[i * n + k] * c[k * n + j];
  }
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(lu_by_rows, double, double) {
  FOR(i, 0, n) {
    FOR(j, 0, i) {
      FOR(k, 0, j) c[i * n + j] -= c[i * n + k] * c[k * n + j];
      c[i * n + j] /= c[j * n + j];
    }
    FOR(j, i, n) FOR(k, 0, i) c[i * n + j] -= c[i * n + k] * c[k * n + j];
  }
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(cholesky, double, double) {
  FOR(i, 0, n) {
    FOR(j, 0, i) {
      FOR(k, 0, j) c[i * n + j] -= c[i * n + k] * c[j * n + k];
      c[i * n + j] /= c[j * n + j];
    }
    FOR(k, 0, i) c[i * n + i] -= c[i * n + k] * c[i * n + k];
    c[i * n + i] = sqrt(c[i * n + i]);
  }
}

// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(shortest_paths, double, double) {
  FOR(k, 0, n) FOR(i, 0, n) FOR(j, 0, n) {
    double path = fabs(c[i * n + k]) + 0.5 * fabs(c[k * n + j]);
    c[i * n + j] = path < c[i * n + j] ? path : c[i * n + j];
  }
}

int main(void) {
  RUN(trmm, F64, F64, .square = 1, .dominant = 1);
  RUN(trsm, F64, F64, .square = 1, .dominant = 1);
  RUN(trsm_backwards, F64, F64, .square = 1, .dominant = 1);
  RUN(lu, F64, F64, .square = 1, .dominant = 1);
  RUN(lu_by_rows, F64, F64, .square = 1, .dominant = 1);
  RUN(cholesky, F64, F64, .square = 1, .dominant = 1);
  RUN(shortest_paths, F64, F64, .square = 1, .dominant = 1);
}
