// The covariance matrix of m samples of n variables.
#include "harness.h"

KERNEL void covariance(int n, int m, double X[m][n], double mean[n], double C[n][n]) {
  for (int j = 0; j < n; j++) {
    mean[j] = 0;
    for (int s = 0; s < m; s++) mean[j] += X[s][j];
    mean[j] /= m;
  }
  for (int s = 0; s < m; s++)
    for (int j = 0; j < n; j++) X[s][j] -= mean[j];
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      C[i][j] = 0;
      for (int s = 0; s < m; s++) C[i][j] += X[s][i] * X[s][j];
      C[i][j] /= m - 1;
      C[j][i] = C[i][j];
    }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{28, 32, 3000}, {600, 701, 1}, {1301, 1500, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n, m = size.m;
  void *X = result(m * n), *mean = result(n), *C = result(n * n);
  MEASURE(size, covariance(n, m, X, mean, C));
}
