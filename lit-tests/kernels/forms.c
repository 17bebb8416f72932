// Accumulators, scaling, strides, batches and directions.
// RUN: %same_output %s -Rpass=polly --polly=-polly-process-unprofitable \
// RUN:   --optimized=scalar,scaled_sum,scaled_operand,strided,batched,backwards,backward_sum,divided,counters 2>&1 \
// RUN:   | FileCheck %s
// RUN: %same_output %s -O3 -g -march=native --expect-optimized-path

#include "../Inputs/matrices.h"

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(scalar, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) {
    double sum = 0;
    FOR(k, 0, p) sum += a[i * p + k] * b[k * m + j];
    c[i * m + j] = sum;
  }
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(scaled_sum, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) {
    double sum = 0;
    FOR(k, 0, p) sum += a[i * p + k] * b[j * p + k];
    c[i * m + j] = 1.3 * sum + 0.7 * c[i * m + j];
  }
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(scaled_operand, double, double) {
  FOR(i, 0, n) {
    FOR(j, 0, m) c[i * m + j] *= 0.7;
    FOR(k, 0, p) FOR(j, 0, m) c[i * m + j] += 1.3 * a[i * p + k] * b[k * m + j];
  }
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(strided, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[2 * (i * m + j) + 1] += a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(batched, double, double) {
  FOR(t, 0, 3) FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[(t * n + i) * m + j] += a[(t * n + i) * p + k] * b[(t * p + k) * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(backwards, double, double) {
  DOWN(i, 0, n) DOWN(k, 0, p) DOWN(j, 0, m)
    c[i * m + j] -= a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(backward_sum, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) DOWN(k, 0, p)
    c[i * m + j] = a[i * p + k] * b[k * m + j] - c[i * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(divided, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += a[i * p + k] / b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(counters, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += (a[i * p + k] + i) * (b[k * m + j] - k);
}

int main(void) {
  RUN(scalar, F64, F64);
  RUN(scaled_sum, F64, F64);
  RUN(scaled_operand, F64, F64);
  RUN(strided, F64, F64, .copies = 2);
  RUN(batched, F64, F64, .copies = 3);
  RUN(backwards, F64, F64);
  RUN(backward_sum, F64, F64);
  RUN(divided, F64, F64);
  RUN(counters, F64, F64);
}
