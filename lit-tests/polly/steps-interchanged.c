// Loops with steps other than one.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 1; j < m; j += 2)
    for (int i = 2; i <= n; i += 3)
      a[i][j] += b[i][j];
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
