// An accumulator whose cell is still in use gets a buffer.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}expanded 1 scalar{{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(int n, Row *c, Row *a, Row *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = c[i][j] * 3 + sum;
    }
}

int main(void) {
  fill();
  f(N, C, A, B);
  show();
}
