// Explicit steps of the heat equation on a cube, two sweeps a step.
#include "harness.h"

KERNEL void heat_3d(int n, int steps, double A[n][n][n], double B[n][n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          B[i][j][k] = A[i][j][k] + 0.125 * (A[i - 1][j][k] + A[i + 1][j][k] + A[i][j - 1][k] + A[i][j + 1][k] +
                                             A[i][j][k - 1] + A[i][j][k + 1] - 6 * A[i][j][k]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          A[i][j][k] = B[i][j][k] + 0.125 * (B[i - 1][j][k] + B[i + 1][j][k] + B[i][j - 1][k] + B[i][j + 1][k] +
                                             B[i][j][k - 1] + B[i][j][k + 1] - 6 * B[i][j][k]);
  }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{16, 5, 1000}, {121, 32, 1}, {200, 70, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n, m = size.m;
  void *A = result(n * n * n), *B = result(n * n * n);
  MEASURE(size, heat_3d(n, m, A, B));
}
