// Two steps share one allocated workspace: the first keeps floats in it, the second integers.
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void steps(int n, const float *x, float *y, int *z, float *fwork, int *iwork) {
  for (int i = 0; i < n; i++) fwork[i] = x[i] * 0.5f + 1.0f;
  for (int i = 1; i < n; i++) y[i] = fwork[i] + fwork[i - 1];
  for (int i = 0; i < n; i++) iwork[i] = (int)(y[i] * 8.0f);
  for (int i = 1; i < n; i++) z[i] = iwork[i] - iwork[i - 1];
}
int main(void) {
  int n = 1 << 21;
  float *x = calloc(n, 4), *y = calloc(n, 4);
  int *z = calloc(n, 4);
  void *work = malloc(n * 4);
  for (int i = 0; i < n; i++) x[i] = i * 37 % 101;
  steps(n, x, y, z, work, work);
  double s = 0;
  for (int i = 0; i < n; i++) s = s * 0.999 + y[i] + 2 * z[i];
  printf("%a\n", s);
}

// RUN: %same_output %s -O3 --polly=-polly-process-unprofitable --fallback=steps
