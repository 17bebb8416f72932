// Peeling leaves a statement whose `j` follows from `i`, and isl makes a loop of one iteration for it.
// RUN: %same_output %s -O3 --polly=-polly-process-unprofitable --optimized=f

#include <stdio.h>

__attribute__((noinline)) void f(int n, int m, unsigned *a, unsigned *b) {
  for (int i = 0; i < n; i++)
    for (int j = i / 2; j < m; j++)
      a[j + 1] += (a[(j - 3) / 2 + 2] + b[j + 1]) ^ a[j + 2];
}

int main(void) {
  static unsigned a[64], b[64];
  for (unsigned i = 0; i < 64; i++) a[i] = i * i, b[i] = 3 * i;
  volatile int n = 40, m = 50;
  f(n, m, a, b);
  for (int i = 0; i < 64; i++) printf("%u\n", a[i]);
}
