// The lower triangle of C = alpha (A B' + B A') + beta C.
#include "harness.h"

KERNEL void syr2k(int n, double alpha, double beta, double A[n][n], double B[n][n], double C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      C[i][j] *= beta;
      for (int k = 0; k < n; k++) C[i][j] += alpha * A[i][k] * B[j][k] + alpha * B[i][k] * A[j][k];
    }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{32, 0, 2500}, {999, 0, 1}, {2048, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *A = doubles(n * n), *B = doubles(n * n), *C = result(n * n);
#ifdef OPENBLAS
  MEASURE(size, cblas_dsyr2k(CblasRowMajor, CblasLower, CblasNoTrans, n, n, 1.5, A, n, B, n, 0.75, C, n));
#else
  MEASURE(size, syr2k(n, 1.5, 0.75, A, B, C));
#endif
}
