// With -fwrapv the outer loop's domain is a union, whose pieces share no upper bound but that of `int`.
// The early run is silent about what it leaves, so its log has to tell.
// RUN: env POLLY_RS_LOG=polly_transforms=debug %same_output %s -O3 -fwrapv \
// RUN:   --polly='-polly-process-unprofitable -polly-position=early' \
// RUN:   --polly='-polly-default-tile-size=5 -polly-2nd-level-tiling -polly-2nd-level-default-tile-size=2' 2>&1 | FileCheck %s

#include "../Inputs/data.h"

__attribute__((cold, noinline)) void complain(long subscript) { printf("%ld\n", subscript); }

// CHECK: would run through many empty iterations
KERNEL void product(int n, int p, int stride, int rows, Row *c, Row *a, double *b) {
  for (int i = 0; i <= n - 1; i++)
    for (int j = 0; j < i + 1; j++) {
      c[i][j] *= 0.125;
      for (int k = 0; k < p; k += 3) {
        if (i < 0 || i >= rows)
          complain(i);
        c[i][j] -= a[i][k] * b[k * stride + j];
      }
    }
}

__attribute__((optnone, noinline)) int main(void) {
  fill();
  product(20, 20, ROW, 20, C, A, B[0]), show();
}
