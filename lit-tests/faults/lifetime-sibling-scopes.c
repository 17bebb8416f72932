// Two filters in a row, each with a scratch array in a scope of its own.
// FLAGS: -march=x86-64-v3
#include <stdio.h>
#include <stdlib.h>
#define N 65536

static void smooth(int n, double *out, const double *in) {
  double t[N];
  for (int i = 0; i < n; i++) t[i] = in[i] * 0.5 + 1.0;
  for (int i = 1; i < n; i++) out[i] = t[i] + t[i - 1];
}
static void sharpen(int n, double *out, const double *in) {
  double u[N];
  for (int i = 0; i < n; i++) u[i] = in[i] * 3.0 - 2.0;
  for (int i = 1; i < n; i++) out[i] = u[i] - u[i - 1];
}
__attribute__((noinline)) void both(int n, const double *x, double *y, double *z) {
  smooth(n, y, x);
  sharpen(n, z, y);
}
int main(void) {
  double *x = calloc(N, 8), *y = calloc(N, 8), *z = calloc(N, 8);
  for (int i = 0; i < N; i++) x[i] = i * 37 % 101;
  both(N, x, y, z);
  double s = 0;
  for (int i = 0; i < N; i++) s = s * 0.999 + y[i] + 2 * z[i];
  printf("%a\n", s);
}

// RUN: %same_output %s -O3
// RUN: %same_output %s -O3 --polly=-polly-loopfusion-greedy --optimized=both
