// A += u1 v1' + u2 v2', then x += beta A' y + z, then w += alpha A x.
#include "harness.h"

KERNEL void gemver(int n, double alpha, double beta, double A[n][n], double u1[n], double v1[n], double u2[n],
                   double v2[n], double y[n], double z[n], double x[n], double w[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) A[i][j] += u1[i] * v1[j] + u2[i] * v2[j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) x[i] += beta * A[j][i] * y[j];
  for (int i = 0; i < n; i++) x[i] += z[i];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) w[i] += alpha * A[i][j] * x[j];
}

int main(int argc, char **argv) {
  const Size sizes[] = {{65, 0, 4000}, {1999, 0, 6}, {6000, 0, 6}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *u1 = doubles(n), *v1 = doubles(n), *u2 = doubles(n), *v2 = doubles(n), *y = doubles(n), *z = doubles(n);
  void *A = result(n * n), *x = result(n), *w = result(n);
  MEASURE(size, gemver(n, 1.5, 0.75, A, u1, v1, u2, v2, y, z, x, w));
}
