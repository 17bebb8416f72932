// Variable-length arrays.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(int n, int m, double a[n][m], double b[n][m]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += b[i][j];
}

int main(void) {
  fill();
  f(N, M, (void *)A, (void *)B);
  show();
}
