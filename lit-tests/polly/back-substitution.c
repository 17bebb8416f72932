// LLVM lets the test of the inner loop leave the outer one, under the test on data.
// RUN: %same_output %s -O3 -Rpass=polly --polly=-polly-process-unprofitable --optimized=f 2>&1 | FileCheck %s
// CHECK: back-substitution.c:[[@LINE+5]]:{{.*}} optimized loop nest

#include "../Inputs/data.h"

KERNEL void f(long n, long m, int divides, Row *restrict a, Row *restrict b) {
  for (long j = 0; j < n; j++)
    for (long k = m; k > 0; k--)
      if (b[j][k - 1] != 0) {
        if (divides) b[j][k - 1] /= 3;
        for (long i = 1; i < k; i++)
          b[j][i - 1] -= b[j][k - 1] * a[k - 1][i - 1] / 1024;
      }
}

int main(void) {
  fill();
  B[1][0] = B[2][5] = 0;
  f(N, N < M ? N : M, 1, A, B);
  f(N, N < M ? N : M, 0, A, B);
  show();
}
