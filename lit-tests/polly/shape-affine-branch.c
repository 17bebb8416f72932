// Branches on the counters.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --polly=-polly-process-unprofitable 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      if (i + j < n)
        a[i][j] += b[i][j];
      else if (i > j)
        a[i][j] *= 3;
    }
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
