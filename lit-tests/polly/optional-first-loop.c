// A nest is optimized whether or not an optional loop before it runs.
// RUN: %same_output %s -O3 --optimized=by_factor,by_flag

#include "../Inputs/data.h"

#define PRODUCT                    \
  for (int i = 0; i < n; i++)      \
    for (int j = 0; j < n; j++)    \
      for (int k = 0; k < n; k++)  \
        c[i * n + j] += a[i * n + k] * b[k * n + j];

KERNEL void by_factor(int n, double beta, double *c, const double *a, const double *b) {
  if (beta != 1)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        c[i * n + j] *= beta;
  PRODUCT
}

KERNEL void by_flag(int n, int negate, double *c, const double *a, const double *b) {
  if (negate)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        c[i * n + j] = -c[i * n + j];
  PRODUCT
}

int main(void) {
  fill();
  by_factor(100, 1, *C, *A, *B);
  by_flag(100, 0, *C, *A, *B);
  show();
}
