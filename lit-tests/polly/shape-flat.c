// Flat subscripts. Rows that run into each other take the original loops.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --fallback=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(int n, int m, int lda, double *a, double *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i * lda + j] = a[i * lda + j] / 2 + b[i * lda + j];
}

int main(void) {
  fill();
  f(N, M, M + 3, (double *)A, (double *)B);
  f(N, M, M - 3, (double *)A, (double *)B);
  show();
}
