// Doolittle's A = L U in place, without pivoting.
#include "harness.h"

KERNEL void lu(int n, double A[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++) A[i][j] -= A[i][k] * A[k][j];
      A[i][j] /= A[j][j];
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++) A[i][j] -= A[i][k] * A[k][j];
  }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{40, 0, 2000}, {751, 0, 1}, {1600, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *A = dominant(n);
  output(A, sizeof(double) * n * n);
  MEASURE(size, lu(n, A));
}
