// Math calls are modelled, whether or not they may set errno.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --polly=-polly-process-unprofitable 2>&1 | FileCheck %s
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --polly=-polly-process-unprofitable -fno-math-errno 2>&1 \
// RUN:   | FileCheck %s
// CHECK: remark: optimized loop nest:

#include "../Inputs/data.h"
#include <math.h>

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += sqrt(fabs(b[i][j])) + sinf(b[i][j]) + exp(b[i][j]);
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
