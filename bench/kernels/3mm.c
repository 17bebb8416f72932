// G = (A B) (C D).
#include "harness.h"

KERNEL void three_mm(int n, double A[n][n], double B[n][n], double C[n][n], double D[n][n], double AB[n][n],
                     double CD[n][n], double G[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      AB[i][j] = 0;
      for (int k = 0; k < n; k++) AB[i][j] += A[i][k] * B[k][j];
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      CD[i][j] = 0;
      for (int k = 0; k < n; k++) CD[i][j] += C[i][k] * D[k][j];
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      G[i][j] = 0;
      for (int k = 0; k < n; k++) G[i][j] += AB[i][k] * CD[k][j];
    }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{16, 0, 5000}, {801, 0, 1}, {1720, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *A = doubles(n * n), *B = doubles(n * n), *C = doubles(n * n), *D = doubles(n * n);
  void *AB = result(n * n), *CD = result(n * n), *G = result(n * n);
  MEASURE(size, three_mm(n, A, B, C, D, AB, CD, G));
}
