// A load that the source does not reach is not executed: here its pointer is null.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f -fno-strict-aliasing --polly=-polly-process-unprofitable 2>&1 \
// RUN:   | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}hoisted

#include "../Inputs/data.h"

KERNEL void f(int n, int *m, Row **a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < *m; i++)
      (*a)[i][j] += i;
}

int main(void) {
  fill();
  int m = M, none = 0;
  Row *a = A;
  f(N, &m, &a);
  f(N, &none, NULL);
  f(0, NULL, NULL);
  show();
}
