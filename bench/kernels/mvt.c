// u += A x and v += A' y.
#include "harness.h"

KERNEL void mvt(int n, double A[n][n], double x[n], double y[n], double u[n], double v[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) u[i] += A[i][j] * x[j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) v[i] += A[j][i] * y[j];
}

int main(int argc, char **argv) {
  const Size sizes[] = {{64, 0, 6000}, {2000, 0, 8}, {6321, 0, 8}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *A = doubles(n * n), *x = doubles(n), *y = doubles(n), *u = result(n), *v = result(n);
  MEASURE(size, mvt(n, A, x, y, u, v));
}
