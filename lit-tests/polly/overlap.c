// Arguments that overlap take the original loops.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --fallback=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += b[i][j];
}

int main(void) {
  fill();
  f(N, M, A, B);
  f(N, M, A + 1, (Row *)&A[0][1]);
  show();
}
