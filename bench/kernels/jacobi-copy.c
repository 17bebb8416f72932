// Five-point averaging, copied back after each sweep.
#include "harness.h"

KERNEL void jacobi_copy(int n, int steps, double A[n][n], double B[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        B[i][j] = 0.2 * (A[i - 1][j] + A[i][j - 1] + A[i][j] + A[i][j + 1] + A[i + 1][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) A[i][j] = B[i][j];
  }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{33, 10, 3000}, {1024, 90, 1}, {2301, 180, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n, m = size.m;
  void *A = result(n * n), *B = result(n * n);
  MEASURE(size, jacobi_copy(n, m, A, B));
}
