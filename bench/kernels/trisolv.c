// Solves L x = b by forward substitution.
#include "harness.h"

KERNEL void trisolv(int n, double L[n][n], double b[n], double x[n]) {
  for (int i = 0; i < n; i++) {
    x[i] = b[i];
    for (int j = 0; j < i; j++) x[i] -= L[i][j] * x[j];
    x[i] /= L[i][i];
  }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{63, 0, 12000}, {2048, 0, 45}, {6001, 0, 45}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *L = dominant(n), *b = doubles(n), *x = result(n);
  MEASURE(size, trisolv(n, L, b, x));
}
