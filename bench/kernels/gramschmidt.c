// A = Q R by the modified Gram-Schmidt process.
#include "harness.h"

KERNEL void gramschmidt(int n, int m, double A[m][n], double Q[m][n], double R[n][n]) {
  for (int k = 0; k < n; k++) {
    double squares = 0;
    for (int i = 0; i < m; i++) squares += A[i][k] * A[i][k];
    R[k][k] = sqrt(squares);
    for (int i = 0; i < m; i++) Q[i][k] = A[i][k] / R[k][k];
    for (int j = k + 1; j < n; j++) {
      R[k][j] = 0;
      for (int i = 0; i < m; i++) R[k][j] += Q[i][k] * A[i][j];
      for (int i = 0; i < m; i++) A[i][j] -= Q[i][k] * R[k][j];
    }
  }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{24, 32, 2000}, {451, 560, 1}, {1000, 1151, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n, m = size.m;
  void *A = result(m * n), *Q = result(m * n), *R = result(n * n);
  MEASURE(size, gramschmidt(n, m, A, Q, R));
}
