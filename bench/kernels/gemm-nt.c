// C = alpha A B' + beta C in f64, where ' transposes.
#include "harness.h"

KERNEL void gemm(int n, double alpha, double beta, double A[n][n], double B[n][n], double C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += A[i][k] * B[j][k];
      C[i][j] = alpha * sum + beta * C[i][j];
    }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{32, 0, 3000}, {1000, 0, 1}, {2155, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *A = doubles(n * n), *B = doubles(n * n), *C = result(n * n);
  count_flops(size, 2.0 * n * n * n);
#ifdef OPENBLAS
  MEASURE(size, cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1.5, A, n, B, n, 0.75, C, n));
#else
  MEASURE(size, gemm(n, 1.5, 0.75, A, B, C));
#endif
}
