// Rows that share loads, and serial sums that overlap.
// RUN: %same_output %s -Rpass=polly --polly='-polly-process-unprofitable -polly-matmul-opt=0' \
// RUN:   --optimized=matrix_vector,transposed,both_ways,triangle,solve,norms 2>&1 \
// RUN:   | FileCheck %s
// RUN: %same_output %s -O3 -g -march=native --expect-optimized-path

#include "../Inputs/matrices.h"

// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(matrix_vector, double, double) {
  if (m) FOR(i, 0, n) FOR(k, 0, p)
    c[i] += a[i * p + k] * b[k];
}

// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(transposed, double, double) {
  if (m) FOR(k, 0, p) FOR(i, 0, n)
    c[i] += a[k * n + i] * b[k];
}

// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(both_ways, double, double) {
  FOR(i, 2, n) FOR(j, 0, n) {
    c[i] += a[i * n + j] * b[j];
    c[n + j] += a[i * n + j] * b[n + i];
  }
}

// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(triangle, double, double) {
  FOR(i, 0, n) FOR(j, 0, i + 1)
    c[i] += a[i * n + j] * b[j];
}

ROUTINE(solve, double, double) {
  FOR(i, 0, n) {
    FOR(j, 0, i) c[i] -= a[i * n + j] * c[j];
    c[i] /= a[i * n + i];
  }
}

// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(norms, float, float) {
  if (m) FOR(i, 0, n) {
    float sum = 0;
    FOR(k, 0, p) sum += a[i * p + k] * a[i * p + k];
    c[i] = sum;
  }
}

int main(void) {
  RUN(matrix_vector, F64, F64);
  RUN(transposed, F64, F64);
  RUN(both_ways, F64, F64, .square = 1);
  RUN(triangle, F64, F64, .square = 1);
  RUN(solve, F64, F64, .square = 1, .dominant = 1);
  RUN(norms, F32, F32);
}
