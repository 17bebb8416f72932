// Loops that count down keep their direction where a dependence needs it.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = m; j >= 0; j--)
    for (int i = n; i > 1; i -= 2)
      a[i - 2][j] += a[i][j] * b[i][j];
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
