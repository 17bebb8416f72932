// A memset is modelled as a loop, so the whole nest around it is optimized.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK-NOT: not optimized
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"
#include <string.h>

KERNEL void f(int n, Row *c, Row *a, Row *b) {
  for (int i = 0; i < n; i++) {
    memset(c[i], 0, n * sizeof(double));
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
  }
}

int main(void) {
  fill();
  f(N, C, A, B);
  show();
}
