// C = alpha A B + beta C, where the symmetric A is stored in its lower triangle.
#include "harness.h"

KERNEL void symm(int n, double alpha, double beta, double A[n][n], double B[n][n], double C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k <= i; k++) sum += A[i][k] * B[k][j];
      for (int k = i + 1; k < n; k++) sum += A[k][i] * B[k][j];
      C[i][j] = alpha * sum + beta * C[i][j];
    }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{31, 0, 2000}, {1000, 0, 1}, {2153, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *A = doubles(n * n), *B = doubles(n * n), *C = result(n * n);
#ifdef OPENBLAS
  MEASURE(size, cblas_dsymm(CblasRowMajor, CblasLeft, CblasLower, n, n, 1.5, A, n, B, n, 0.75, C, n));
#else
  MEASURE(size, symm(n, 1.5, 0.75, A, B, C));
#endif
}
