// B = alpha U B in place, for a unit upper triangular U.
#include "harness.h"

KERNEL void trmm(int n, double alpha, double U[n][n], double B[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      for (int k = i + 1; k < n; k++) B[i][j] += U[i][k] * B[k][j];
      B[i][j] *= alpha;
    }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{32, 0, 3000}, {1001, 0, 1}, {2160, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *U = doubles(n * n), *B = result(n * n);
#ifdef OPENBLAS
  MEASURE(size, cblas_dtrmm(CblasRowMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasUnit, n, n, 1.5, U, n, B, n));
#else
  MEASURE(size, trmm(n, 1.5, U, B));
#endif
}
