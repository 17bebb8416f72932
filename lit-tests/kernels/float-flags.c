// Logic on comparisons of floats is one flag, so the domain under it stays in one piece, as a kernel needs.
// RUN: %same_output %s -Rpass=polly --polly=-polly-process-unprofitable --optimized=either 2>&1 | FileCheck %s

#include "../Inputs/matrices.h"

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
KERNEL void either(long n, long m, double re, double im) {
  FOR(i, 0, n) FOR(j, 0, m) {
    C[i][j] *= 0.5;
    if (re != 0 || im != 0)
      FOR(k, 0, n) C[i][j] += A[i][k] * B[k][j];
  }
}

__attribute__((optnone, noinline)) int main(void) {
  const double parts[] = {0, 1, NAN};
  fill();
  FOR(re, 0, 3) FOR(im, 0, 3) either(N, M, parts[re], parts[im]), show();
}
