// Multiplies a tensor by a matrix along its last axis, in place.
#include "harness.h"

KERNEL void doitgen(int n, int m, double T[m][m][n], double C[n][n], double row[n]) {
  for (int a = 0; a < m; a++)
    for (int b = 0; b < m; b++) {
      for (int j = 0; j < n; j++) {
        row[j] = 0;
        for (int k = 0; k < n; k++) row[j] += T[a][b][k] * C[k][j];
      }
      for (int j = 0; j < n; j++) T[a][b][j] = row[j];
    }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{16, 9, 2000}, {128, 81, 1}, {255, 128, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n, m = size.m;
  void *T = result(m * m * n), *C = doubles(n * n), *row = doubles(n);
  MEASURE(size, doitgen(n, m, T, C, row));
}
