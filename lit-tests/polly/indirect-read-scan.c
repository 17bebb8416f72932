// Without `restrict`, the guard scans an indirect read's addresses, and falls back if one is written.
// RUN: %same_output %s -O3 -Rpass=polly -Rpass-analysis=polly --optimized=apart --fallback=overlapping 2>&1 | FileCheck %s
// CHECK: optimized loop nest: {{.*}}reordered
// CHECK: indirect reads stay clear of what is written

#include "../Inputs/data.h"

#define GATHER(name)                                                     \
  KERNEL void name(int n, int m, Row *y, const double *x, int *column) { \
    for (int j = 0; j < m; j++)                                          \
      for (int i = 0; i < n; i++)                                        \
        y[i][j] += x[column[j]] * i;                                     \
  }
GATHER(apart)
GATHER(overlapping)

int main(void) {
  static int column[ROW];
  for (int j = 0; j < ROW; j++)
    column[j] = j * 7 % 50;
  fill();
  apart(N, M, A, B[0], column);
  overlapping(N, M, A, A[3], column);
  show();
}
