// Peaceman-Rachford steps of the heat equation: tridiagonal solves along columns, then along rows.
#include "harness.h"

KERNEL void adi(int n, int steps, double r, double U[n][n], double V[n][n], double P[n][n], double Q[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      P[i][0] = 0;
      Q[i][0] = V[0][i];
      for (int j = 1; j < n - 1; j++) {
        double pivot = 1 + 2 * r - r * P[i][j - 1];
        P[i][j] = r / pivot;
        Q[i][j] = (r * (U[j][i - 1] + U[j][i + 1]) + (1 - 2 * r) * U[j][i] + r * Q[i][j - 1]) / pivot;
      }
      for (int j = n - 2; j >= 1; j--) V[j][i] = P[i][j] * V[j + 1][i] + Q[i][j];
    }
    for (int i = 1; i < n - 1; i++) {
      P[i][0] = 0;
      Q[i][0] = U[i][0];
      for (int j = 1; j < n - 1; j++) {
        double pivot = 1 + 2 * r - r * P[i][j - 1];
        P[i][j] = r / pivot;
        Q[i][j] = (r * (V[i - 1][j] + V[i + 1][j]) + (1 - 2 * r) * V[i][j] + r * Q[i][j - 1]) / pivot;
      }
      for (int j = n - 2; j >= 1; j--) U[i][j] = P[i][j] * U[i][j + 1] + Q[i][j];
    }
  }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{32, 4, 400}, {701, 12, 1}, {1400, 30, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n, m = size.m;
  void *U = result(n * n), *V = result(n * n), *P = doubles(n * n), *Q = doubles(n * n);
  MEASURE(size, adi(n, m, 0.4, U, V, P, Q));
}
