// A nest inside a time loop with a call and a pointer swap is optimized by itself.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int t = 0; t < m / 30; t++) {
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++)
        a[i][j] += b[i][j];
    printf("%a\n", a[t][t]);
    Row *old = a;
    a = b, b = old;
  }
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
