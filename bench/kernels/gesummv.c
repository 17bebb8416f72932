// y = alpha A x + beta B x.
#include "harness.h"

KERNEL void gesummv(int n, double alpha, double beta, double A[n][n], double B[n][n], double x[n], double y[n]) {
  for (int i = 0; i < n; i++) {
    double a = 0, b = 0;
    for (int j = 0; j < n; j++) {
      a += A[i][j] * x[j];
      b += B[i][j] * x[j];
    }
    y[i] = alpha * a + beta * b;
  }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{64, 0, 8000}, {1301, 0, 50}, {4096, 0, 50}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *A = doubles(n * n), *B = doubles(n * n), *x = doubles(n), *y = result(n);
  MEASURE(size, gesummv(n, 1.5, 0.75, A, B, x, y));
}
