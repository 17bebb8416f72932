// The lower triangle of C = alpha A A' + beta C.
#include "harness.h"

KERNEL void syrk(int n, double alpha, double beta, double A[n][n], double C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      C[i][j] *= beta;
      for (int k = 0; k < n; k++) C[i][j] += alpha * A[i][k] * A[j][k];
    }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{33, 0, 3000}, {1024, 0, 1}, {2201, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *A = doubles(n * n), *C = result(n * n);
#ifdef OPENBLAS
  MEASURE(size, cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, n, n, 1.5, A, n, 0.75, C, n));
#else
  MEASURE(size, syrk(n, 1.5, 0.75, A, C));
#endif
}
