// Every loop order and transposition of a product.
// RUN: %same_output %s -Rpass=polly --polly=-polly-process-unprofitable \
// RUN:   --optimized=ijk,ikj,jik,jki,kij,kji,tn,nt,tt,transposed_result 2>&1 \
// RUN:   | FileCheck %s
// RUN: %same_output %s -O3 -g -march=native --expect-optimized-path

#include "../Inputs/matrices.h"

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(ijk, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(ikj, double, double) {
  FOR(i, 0, n) FOR(k, 0, p) FOR(j, 0, m)
    c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(jik, double, double) {
  FOR(j, 0, m) FOR(i, 0, n) FOR(k, 0, p)
    c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(jki, double, double) {
  FOR(j, 0, m) FOR(k, 0, p) FOR(i, 0, n)
    c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(kij, double, double) {
  FOR(k, 0, p) FOR(i, 0, n) FOR(j, 0, m)
    c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(kji, double, double) {
  FOR(k, 0, p) FOR(j, 0, m) FOR(i, 0, n)
    c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(tn, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += a[k * n + i] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(nt, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += a[i * p + k] * b[j * p + k];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(tt, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += a[k * n + i] * b[j * p + k];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(transposed_result, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[j * n + i] += a[i * p + k] * b[k * m + j];
}

int main(void) {
  RUN(ijk, F64, F64);
  RUN(ikj, F64, F64);
  RUN(jik, F64, F64);
  RUN(jki, F64, F64);
  RUN(kij, F64, F64);
  RUN(kji, F64, F64);
  RUN(tn, F64, F64);
  RUN(nt, F64, F64);
  RUN(tt, F64, F64);
  RUN(transposed_result, F64, F64);
}
