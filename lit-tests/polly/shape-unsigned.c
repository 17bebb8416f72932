// Unsigned counters, bounds and subscripts.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(unsigned n, unsigned m, Row *a, Row *b) {
  for (unsigned j = 0; j < m; j++)
    for (unsigned i = 1; i <= n; i++)
      a[i][j] += b[i - 1][j + 1];
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
