// A floating-point sum is reordered under `reassoc`. Its terms are whole numbers, so the result is exact.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL double f(int n, int m, Row *a) {
  #pragma clang fp reassociate(on)
  double sum = 0;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      sum += (int)(100 * a[i][j]);
  return sum;
}

int main(void) {
  fill();
  printf("%a\n", f(N, M, A));
  show();
}
