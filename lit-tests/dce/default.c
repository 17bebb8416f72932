// Dead iterations are removed under -polly, unless -polly-run-dce=0.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// RUN: %same_output %s -O3 -Rpass=polly --polly=-polly-run-dce=0 2>&1 | FileCheck %s --check-prefix=OFF
// CHECK: optimized loop nest: {{.*}}removed iterations
// OFF-NOT: removed iterations

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] = 1 / b[i][j];
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] = 2 * b[i][j];
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
