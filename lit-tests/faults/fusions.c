// Each product is fused, or not, as in the source's loops, however the new loops place it.
// DEFINE: %{all} = --polly='-polly-process-unprofitable -polly-loopfusion-greedy' --optimized=hoisted,shared,joined,two,constants
// RUN: %same_output %s -O3 -march=native -ffp-contract=fast %{all}
// RUN: %same_output %s -O3 -march=native -ffp-contract=on %{all}
// RUN: %same_output %s -O3 -ffp-contract=on %{all}
#include "../Inputs/data.h"

// The product ignores the new innermost counter.
KERNEL void hoisted(int n, int m) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) C[i][j] = A[0][i] * A[1][i] - B[i][j];
}

// The product has two uses, which part.
KERNEL void shared(int n, int m) {
  for (int j = 1; j < m; j++)
    for (int i = 0; i < n; i++) {
      double t = A[i][j] * A[i][j - 1];
      B[i][j] = B[i][j - 1] - t;
      C[i][j] += t;
    }
}

// The product comes from another loop, through an array that becomes a register.
KERNEL void joined(int n) {
  double t[ROW];
  for (int j = 0; j < n; j++) t[j] = A[2][j] * A[3][j];
  for (int j = 0; j < n; j++) B[2][j] = t[j] + C[2][j];
}

// Either product could be the fused one.
KERNEL void two(int n, int m) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      C[i][j] = A[i][j] * B[i][j] - C[i][j] * A[0][i];
      B[i][j] = A[1][i] * A[2][i] + B[i][j] * A[i][j];
    }
}

// At the borders all three operands are constants.
KERNEL void constants(int n, int m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) C[i][j] = ((j + 0.1) * 0.3 + 0.7) / B[i][j < 4 ? 0 : j - 4];
}

int main(void) {
  fill();
  hoisted(N, M), show();
  shared(N, M), show();
  joined(N), show();
  two(N, M), show();
  constants(N, M), show();
}
