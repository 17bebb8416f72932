// errno is set if a call fails, and left alone otherwise.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --polly=-polly-process-unprofitable 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"
#include <errno.h>
#include <math.h>

KERNEL void f(int n, int m, Row *a, Row *b, double shift) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i][j] = sqrt(b[i][j] + shift) > 1;
}

int main(void) {
  fill();
  for (int shift = 0; shift < 2; shift++) {
    errno = EINTR;
    f(N, M, A, B, shift);
    printf("%d\n", errno);
  }
  show();
}
