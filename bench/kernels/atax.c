// y = A' (A x).
#include "harness.h"

KERNEL void atax(int n, double A[n][n], double x[n], double Ax[n], double y[n]) {
  for (int j = 0; j < n; j++) y[j] = 0;
  for (int i = 0; i < n; i++) {
    Ax[i] = 0;
    for (int j = 0; j < n; j++) Ax[i] += A[i][j] * x[j];
    for (int j = 0; j < n; j++) y[j] += A[i][j] * Ax[i];
  }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{64, 0, 10000}, {2001, 0, 25}, {6300, 0, 25}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *A = doubles(n * n), *x = doubles(n), *Ax = result(n), *y = result(n);
  MEASURE(size, atax(n, A, x, Ax, y));
}
