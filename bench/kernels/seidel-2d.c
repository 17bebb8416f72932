// Nine-point Gauss-Seidel sweeps in place.
#include "harness.h"

KERNEL void seidel_2d(int n, int steps, double A[n][n]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        A[i][j] = (A[i - 1][j - 1] + A[i - 1][j] + A[i - 1][j + 1] + A[i][j - 1] + A[i][j] + A[i][j + 1] +
                   A[i + 1][j - 1] + A[i + 1][j] + A[i + 1][j + 1]) / 9;
}

int main(int argc, char **argv) {
  const Size sizes[] = {{32, 8, 500}, {1001, 20, 1}, {2048, 48, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n, m = size.m;
  void *A = result(n * n);
  MEASURE(size, seidel_2d(n, m, A));
}
