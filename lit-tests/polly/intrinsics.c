// Lifetime markers and assumptions do not stand in the way.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --polly=-polly-process-unprofitable 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest:

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      double pair[2] = {a[i][j], b[i][j]};
      __builtin_assume(pair[1] < 2);
      a[i][j] = pair[i & 1] + 1;
    }
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
