// isl's coalescing fails one of its own checks on the flow of `acc`, which must not cost the nest.
// FLAGS: -fno-unroll-loops
// POLLY: -polly-process-unprofitable -polly-position=early
// RUN: %same_output %s -O3 -Rpass=polly -Rpass-missed=polly --optimized=f 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='internal error'
#include <stdio.h>

__attribute__((noinline)) void f(int n, int m, int from_width, int to_width, double *from, double *to, double *sums) {
  double acc = 0.125;
  for (int j = m - 1; j >= 0; j -= 5) {
    // CHECK: optimized loop nest
    for (int i = 0; i < n; i += 3)
      if (2 * i < m) {
        if (j != i + 2)
          to[i * to_width + j] = from[i * from_width + j];
        else
          acc = 0.125 * (0.375 * (acc - from[i * from_width + j])) + 0.25;
      }
    sums[j] = 0.375 * (acc * 0.125 + 0.125);
  }
}

int main(void) {
  static double from[40 * 40], to[40 * 40], sums[40];
  for (int i = 0; i < 40 * 40; i++) from[i] = i % 17;
  for (int m = 0; m <= 40; m++) {
    f(40 - m / 2, m, 40, 40, from, to, sums);
    double total = 0;
    for (int i = 0; i < 40 * 40; i++) total += (to[i] + sums[i % 40]) * (i % 7);
    printf("%a\n", total);
  }
}
