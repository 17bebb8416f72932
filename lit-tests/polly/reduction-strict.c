// A strict floating-point sum keeps its order, even when the cost is ignored.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --polly=-polly-process-unprofitable 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=reordered
// CHECK: remark: optimized loop nest:

#include "../Inputs/data.h"

KERNEL double f(int n, int m, Row *a) {
  double sum = 0;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      sum += a[i][j];
  return sum;
}

int main(void) {
  fill();
  printf("%a\n", f(N, M, A));
  show();
}
