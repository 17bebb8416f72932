/* A matrix product, in the common subset of C and C++. */
#include <stdio.h>

enum { N = 160 };
static double a[N][N], b[N][N], c[N][N];

__attribute__((noinline)) void product(int n, double z[][N], double x[][N], double y[][N]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        z[i][j] += x[i][k] * y[k][j];
}

int main(void) {
  volatile int n = N;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[i][j] = 1.0 / (i + j + 1);
      b[i][j] = (i - 2 * j) / 7.0;
    }
  product(n, c, a, b);
  return fwrite(c, sizeof c, 1, stdout) != 1;
}
