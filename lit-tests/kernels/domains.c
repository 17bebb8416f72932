// Triangular, banded and symmetric domains.
// RUN: %same_output %s -Rpass=polly --polly=-polly-process-unprofitable \
// RUN:   --optimized=syrk,syr2k,lower_left,lower_right,both_upper,antidiagonal,banded,banded_result,steep,symm 2>&1 \
// RUN:   | FileCheck %s
// RUN: %same_output %s -O3 -g -march=native --expect-optimized-path

#include "../Inputs/matrices.h"

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(syrk, double, double) {
  FOR(i, 0, n) FOR(j, 0, i + 1) FOR(k, 0, n)
    c[i * n + j] += a[i * n + k] * a[j * n + k];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(syr2k, double, double) {
  FOR(i, 0, n) FOR(k, 0, n) FOR(j, i, n)
    c[i * n + j] += a[j * n + k] * b[i * n + k] + b[j * n + k] * a[i * n + k];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(lower_left, double, double) {
  FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, i)
    c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(lower_right, double, double) {
  FOR(i, 0, n) FOR(j, 0, n) FOR(k, j, n)
    c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(both_upper, double, double) {
  FOR(i, 0, n) FOR(j, i, n) FOR(k, i, j + 1)
    c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(antidiagonal, double, double) {
  FOR(i, 0, n) FOR(j, 0, n - i) FOR(k, 0, n - j)
    c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(banded, double, double) {
  FOR(i, 0, n - 20) FOR(j, 0, n) FOR(k, i, i + 21)
    c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(banded_result, double, double) {
  FOR(i, 0, n - 30) FOR(j, i, i + 31) FOR(k, 0, n)
    c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(steep, double, double) {
  FOR(i, 0, n / 2) FOR(j, 0, 2 * i) FOR(k, 2 * i, n)
    c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(symm, double, double) {
  FOR(i, 0, n) FOR(j, 0, n) {
    double sum = 0;
    FOR(k, 0, i) {
      c[k * n + j] += b[i * n + j] * a[i * n + k];
      sum += b[k * n + j] * a[i * n + k];
    }
    c[i * n + j] = 0.7 * c[i * n + j] + b[i * n + j] * a[i * n + i] + sum;
  }
}

int main(void) {
  RUN(syrk, F64, F64, .square = 1);
  RUN(syr2k, F64, F64, .square = 1);
  RUN(lower_left, F64, F64, .square = 1);
  RUN(lower_right, F64, F64, .square = 1);
  RUN(both_upper, F64, F64, .square = 1);
  RUN(antidiagonal, F64, F64, .square = 1);
  RUN(banded, F64, F64, .square = 1);
  RUN(banded_result, F64, F64, .square = 1);
  RUN(steep, F64, F64, .square = 1);
  RUN(symm, F64, F64, .square = 1);
}
