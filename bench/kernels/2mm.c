// D = alpha A B C + beta D.
#include "harness.h"

KERNEL void two_mm(int n, double alpha, double beta, double A[n][n], double B[n][n], double C[n][n],
                   double AB[n][n], double D[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      AB[i][j] = 0;
      for (int k = 0; k < n; k++) AB[i][j] += alpha * A[i][k] * B[k][j];
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      D[i][j] *= beta;
      for (int k = 0; k < n; k++) D[i][j] += AB[i][k] * C[k][j];
    }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{24, 0, 2000}, {900, 0, 1}, {1939, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *A = doubles(n * n), *B = doubles(n * n), *C = doubles(n * n), *AB = result(n * n), *D = result(n * n);
  MEASURE(size, two_mm(n, 1.5, 0.75, A, B, C, AB, D));
}
