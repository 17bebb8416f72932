// Division and remainder by constants, in bounds and subscripts.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest:

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n / 2; i++)
      a[i][j] += b[i / 3][j] * b[i % 4][j];
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
