// Solves L X = B in place, for a lower triangular L.
#include "harness.h"

KERNEL void trsm(int n, double L[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < i; k++) B[i][j] -= L[i][k] * B[k][j];
      B[i][j] /= L[i][i];
    }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{33, 0, 3000}, {1000, 0, 1}, {2151, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *L = dominant(n), *B = result(n * n);
#ifdef OPENBLAS
  MEASURE(size, cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, n, 1, L, n, B, n));
#else
  MEASURE(size, trsm(n, L, B));
#endif
}
