// A store under a test on data.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      if (b[i][j] > 0)
        a[i][j] += b[i][j];
    }
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
