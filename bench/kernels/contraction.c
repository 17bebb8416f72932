// C[a][b][i][j] += A[a][k][i][l] B[l][b][k][j] in f64: two summed loops, which no reshaping makes one.
#include "harness.h"

KERNEL void contract(int n, double A[n][n][n][n], double B[n][n][n][n], double C[n][n][n][n]) {
  for (int a = 0; a < n; a++)
    for (int b = 0; b < n; b++)
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          for (int k = 0; k < n; k++)
            for (int l = 0; l < n; l++) C[a][b][i][j] += A[a][k][i][l] * B[l][b][k][j];
}

int main(int argc, char **argv) {
  const Size sizes[] = {{6, 0, 1000}, {30, 0, 1}, {44, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n, cells = n * n * n * n;
  void *A = doubles(cells), *B = doubles(cells), *C = result(cells);
  count_flops(size, 2.0 * cells * n * n);
  MEASURE(size, contract(n, A, B, C));
}
