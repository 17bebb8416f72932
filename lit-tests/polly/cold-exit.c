// A bounds check that the guard rules out. If it would fail, the original loops run up to it.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --fallback=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"
#include <stdlib.h>

__attribute__((noreturn, cold)) KERNEL void fail(void) {
  show();
  exit(0);
}

KERNEL void f(int n, int m, Row *a, Row *b, int rows) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      if (i >= rows)
        fail();
      a[i][j] += b[i][j];
    }
}

int main(void) {
  fill();
  f(N, M, A, B, N);
  f(N, M, A, B, 50);
  show();
}
