// The two products of a biconjugate gradient step: q = A p and s = A' r.
#include "harness.h"

KERNEL void bicg(int n, double A[n][n], double p[n], double r[n], double q[n], double s[n]) {
  for (int j = 0; j < n; j++) s[j] = 0;
  for (int i = 0; i < n; i++) {
    q[i] = 0;
    for (int j = 0; j < n; j++) {
      q[i] += A[i][j] * p[j];
      s[j] += A[i][j] * r[i];
    }
  }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{63, 0, 10000}, {2048, 0, 15}, {6401, 0, 15}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  void *A = doubles(n * n), *p = doubles(n), *r = doubles(n), *q = result(n), *s = result(n);
  MEASURE(size, bicg(n, A, p, r, q, s));
}
