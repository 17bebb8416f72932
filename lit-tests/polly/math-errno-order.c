// Where calls can fail in different ways, the last one in the source decides errno.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --polly=-polly-process-unprofitable 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest:

#include "../Inputs/data.h"
#include <errno.h>
#include <math.h>

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i][j] = log(b[i][j] + 2) > 0;
}

int main(void) {
  fill();
  for (int swap = 0; swap < 2; swap++) {
    B[5][90] = -2 - swap, B[90][5] = -3 + swap;
    f(N, M, A, B);
    printf("%d\n", errno);
  }
  show();
}
