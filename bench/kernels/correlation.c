// Pearson's correlation matrix of m samples of n variables.
#include "harness.h"

KERNEL void correlation(int n, int m, double X[m][n], double mean[n], double norm[n], double R[n][n]) {
  for (int j = 0; j < n; j++) {
    mean[j] = 0;
    for (int s = 0; s < m; s++) mean[j] += X[s][j];
    mean[j] /= m;
  }
  for (int j = 0; j < n; j++) {
    norm[j] = 0;
    for (int s = 0; s < m; s++) norm[j] += (X[s][j] - mean[j]) * (X[s][j] - mean[j]);
    norm[j] = sqrt(norm[j]);
  }
  for (int s = 0; s < m; s++)
    for (int j = 0; j < n; j++) X[s][j] = (X[s][j] - mean[j]) / norm[j];
  for (int i = 0; i < n; i++) {
    R[i][i] = 1;
    for (int j = i + 1; j < n; j++) {
      R[i][j] = 0;
      for (int s = 0; s < m; s++) R[i][j] += X[s][i] * X[s][j];
      R[j][i] = R[i][j];
    }
  }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{32, 37, 2000}, {601, 700, 1}, {1300, 1501, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n, m = size.m;
  void *X = result(m * n), *mean = result(n), *norm = result(n), *R = result(n * n);
  MEASURE(size, correlation(n, m, X, mean, norm, R));
}
