// A costly expression of one counter is computed once for each of its values.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f -fno-math-errno 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}precomputed

#include "../Inputs/data.h"
#include <math.h>

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] = b[0][i] * sin(b[1][j]);
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
