// A = L L' in place, row by row.
#include "harness.h"

KERNEL void cholesky(int n, double A[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++) A[i][j] -= A[i][k] * A[j][k];
      A[i][j] /= A[j][j];
    }
    for (int k = 0; k < i; k++) A[i][i] -= A[i][k] * A[i][k];
    A[i][i] = sqrt(A[i][i]);
  }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{41, 0, 2500}, {1024, 0, 1}, {2201, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *A = dominant(n);
  output(A, sizeof(double) * n * n);
  MEASURE(size, cholesky(n, A));
}
