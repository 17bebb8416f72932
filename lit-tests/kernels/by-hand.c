// Products that are blocked or unrolled by hand become the plain nest, if that keeps the order of every sum.
// RUN: %same_output %s -O3 -march=native -fopenmp-simd -Rpass=polly --optimized=tiled,exact,jammed,square,layer,simd --fallback=jammed 2>&1 | FileCheck %s --implicit-check-not=recovered
// RUN: %same_output %s -O2 --optimized=tiled,jammed
#include "../Inputs/data.h"

#define BLOCK(i, first, size) for (int i = first; i < (first + size < n ? first + size : n); i++)

KERNEL void tiled(int n, double *c, const double *a, const double *b) {
  // CHECK: by-hand.c:[[@LINE+1]]:{{.*}} recovered the plain nest{{.*}} matrix kernel
  for (int I = 0; I < n; I += 32) for (int J = 0; J < n; J += 48) for (int K = 0; K < n; K += 40)
    BLOCK(i, I, 32) BLOCK(k, K, 40) BLOCK(j, J, 48) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void exact(int n, double *c, const double *a, const double *b) {
  // CHECK: by-hand.c:[[@LINE+1]]:{{.*}} recovered the plain nest{{.*}} matrix kernel
  for (int K = 0; K < n; K += 8) for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)
    for (int k = K; k < K + 8; k++) c[i * ROW + j] += a[i * ROW + k] * b[k * ROW + j];
}

// Unless 2 divides `n`, the last copy runs into the next row.
KERNEL void jammed(int n, double *c, const double *a, const double *b) {
  // CHECK: by-hand.c:[[@LINE+1]]:{{.*}} recovered the plain nest{{.*}} matrix kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j += 2) {
      double left = 0, right = 0;
      for (int k = 0; k < n; k++) left += a[i * n + k] * b[k * n + j], right += a[i * n + k] * b[k * n + j + 1];
      c[i * n + j] = left, c[i * n + j + 1] = right;
    }
}

KERNEL void square(int n, Row *c, Row *a, Row *b) {
  // CHECK: by-hand.c:[[@LINE+1]]:{{.*}} recovered the plain nest{{.*}} matrix kernel
  for (int i = 0; i + 1 < n; i += 2) for (int j = 0; j + 2 < n; j += 3) for (int k = 0; k < n; k++)
    for (int y = 0; y < 2; y++) for (int x = 0; x < 3; x++) c[i + y][j + x] += a[i + y][k] * b[j + x][k];
}

KERNEL void layer(int n, Row *c, Row *a, Row *b) {
  // CHECK: by-hand.c:[[@LINE+1]]:{{.*}} recovered the plain nest{{.*}} matrix kernel
  for (int i = 0; i < n; i += 4)
    for (int j = 0; j < n; j++) {
      double sums[4] = {1, 1, 1, 1};
      for (int k = 0; k < n; k++) for (int y = 0; y < 4; y++) sums[y] += a[i + y][k] * b[j][k];
      for (int y = 0; y < 4; y++) c[i + y][j] = sums[y];
    }
}

// The blocks of the sum run backwards.
KERNEL void backwards(int n, Row *c, Row *a, Row *b) {
  for (int K = 96; K >= 0; K -= 32) for (int i = 0; i < n; i++)
    BLOCK(k, K, 32) for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
}

// One copy subtracts.
KERNEL void unlike(int n, Row *c, Row *a, Row *b) {
  for (int i = 0; i < n; i += 2) for (int k = 0; k < n; k++) for (int j = 0; j < n; j++)
    c[i][j] += a[i][k] * b[k][j], c[i + 1][j] -= a[i + 1][k] * b[k][j];
}

KERNEL void simd(int n, Row *c, Row *a, Row *b) {
  // CHECK: by-hand.c:[[@LINE+1]]:{{.*}} matrix kernel
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
#pragma omp simd
      for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  static volatile int sizes[] = {0, 3, 24, 97, 130};
  for (int i = 0; i < 5; i++) {
    int n = sizes[i];
    fill(), tiled(n, C[0], A[0], B[0]), exact(n, A[0], B[0], C[0]), jammed(n, B[0], A[0], C[0]), show();
    fill(), square(n, C, A, B), layer(n, A, B, C), show();
    fill(), backwards(n, C, A, B), unlike(n, A, B, C), simd(n, B, C, A), show();
  }
}
