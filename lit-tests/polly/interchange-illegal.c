// A dependence of direction (<, >) forbids a plain interchange, even when the cost is ignored.
// RUN: %same_output %s -O3 --optimized=f --polly=-polly-process-unprofitable

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 0; j < m; j++)
    for (int i = 1; i < n; i++)
      a[i - 1][j + 1] = a[i][j] + b[i][j];
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
