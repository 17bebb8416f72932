// A band, with a maximum and a minimum in its bounds.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --polly=-polly-process-unprofitable 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 0; j < m; j++)
    for (int i = j > 40 ? j - 40 : 0; i < (j + 50 < n ? j + 50 : n); i++)
      a[i][j] += b[i][j];
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
