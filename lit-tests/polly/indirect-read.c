// A read at a computed index.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *restrict a, Row *b, const double *table) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += table[(int)(b[i][j] * 100 + 100)];
}

int main(void) {
  fill();
  f(N, M, A, B, C[0]);
  show();
}
