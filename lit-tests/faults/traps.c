// With traps on, no lane computes what the source does not: beside a diagonal, past an edge, or against a test.
// RUN: %same_output %s -O3 --polly=-polly-process-unprofitable --optimized=pairs,others,tested,huge
// With AVX-512, LLVM's own vectorizer makes the plain build trap.
// RUN: %same_output %s -O3 -march=native -mno-avx512f --polly=-polly-process-unprofitable --optimized=pairs,others,tested,huge
// RUN: %same_output %s -O3 -march=native -fno-vectorize --polly=-polly-process-unprofitable --optimized=pairs,others,tested,huge
#define _GNU_SOURCE
#include "../Inputs/data.h"
#include <fenv.h>

KERNEL void pairs(int n, int m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      for (int k = 0; k < m; k++) C[i][j] += 1 / (A[i][k] - A[j][k]);
}

KERNEL void others(int n, int m) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      if (i != j) B[i][j] = 1 / (A[0][i] - A[0][j]);
}

KERNEL void tested(int n, int m) {
  for (int j = 0; j < m; j++)
    for (int i = 1; i < n; i++)
      if (A[i][j] != 0) B[i][j] = B[i - 1][j] + 1 / A[i][j];
}

// The cells beside the domain would overflow if they were updated.
KERNEL void huge(int n, int m) {
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      for (int k = 0; k < m; k++) C[i][j] = C[i][j] * 1.5 + A[i][k] * B[k][j];
}

HELPER void prepare(int zeros) {
  fill();
  for (int i = 0; i < ROW; i++)
    for (int j = 0; j < ROW; j++) {
      if (zeros && (i + j) % 3 == 0) A[i][j] = 0;
      if (zeros && (j < i || j >= N)) C[i][j] = 1e308;
    }
}

int main(void) {
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  prepare(0), pairs(N, M), others(N, M), show();
  prepare(1), tested(N, M), huge(N, M), show();
}
