// An imperfect nest is split so that its inner part can be interchanged.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}distributed{{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 0; j < m; j++) {
    a[0][j] = b[0][j];
    for (int i = 1; i < n; i++)
      a[i][j] = a[i - 1][j] / 2 + b[i][j];
  }
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
