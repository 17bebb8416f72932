// A sum of ratios over all pairs of rows, in a program that traps invalid operations and division by zero.
#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) void chi2(int n, int d, const double *a, const double *b, double *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < d; k++) {
        double x = a[i * d + k], y = b[j * d + k];
        out[i * n + j] += (x - y) * (x - y) / (x + y);
      }
}
int main(void) {
  int n = 203, d = 301;
  double *a = malloc(n * d * 8), *b = malloc(n * d * 8), *out = calloc(n * n, 8), s = 0;
  for (int i = 0; i < n * d; i++) a[i] = 1 + i % 7, b[i] = 1 + i % 11;
  feenableexcept(FE_INVALID | FE_DIVBYZERO);
  chi2(n, d, a, b, out);
  for (int i = 0; i < n * n; i++) s = s * 0.999 + out[i];
  printf("%a\n", s);
}

// RUN: %same_output %s -O3 --optimized=chi2
// RUN: %same_output %s -O3 -march=native --optimized=chi2
