// Element types, widening, and operations other than multiply and add.
// RUN: %same_output %s -Rpass=polly --polly=-polly-process-unprofitable \
// RUN:   --optimized=f32,f32_to_f64,f64_to_f32,i8_to_i32,mixed_signs,i16_to_i32,bytes,i32_to_i64,min_plus,distances,manhattan 2>&1 \
// RUN:   | FileCheck %s
// RUN: %same_output %s -O3 -g -march=native --expect-optimized-path

#include "../Inputs/matrices.h"

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(f32, float, float) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(f32_to_f64, double, float) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += (double)a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(f64_to_f32, float, double) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(i8_to_i32, int, signed char) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(mixed_signs, int, signed char) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += (unsigned char)a[i * p + k] * b[j * p + k];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(i16_to_i32, int, short) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(bytes, unsigned char, unsigned char) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(i32_to_i64, long, int) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += (long)a[i * p + k] * b[k * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(min_plus, float, float) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p) {
    float path = a[i * p + k] + b[k * m + j];
    c[i * m + j] = path < c[i * m + j] ? path : c[i * m + j];
  }
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(distances, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p) {
    double apart = a[i * p + k] - b[j * p + k];
    c[i * m + j] += apart * apart;
  }
}

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(manhattan, float, float) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += fabsf(a[i * p + k] - b[j * p + k]);
}

int main(void) {
  RUN(f32, F32, F32);
  RUN(f32_to_f64, F64, F32);
  RUN(f64_to_f32, F32, F64);
  RUN(i8_to_i32, I32, I8);
  RUN(mixed_signs, I32, I8);
  RUN(i16_to_i32, I32, I16);
  RUN(bytes, I8, I8);
  RUN(i32_to_i64, I64, I32);
  RUN(min_plus, F32, F32);
  RUN(distances, F64, F64);
  RUN(manhattan, F32, F32);
}
