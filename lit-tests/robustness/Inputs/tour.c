// One small function for each part of the plugin. Between them they visit every place that can be made to panic.

#include <stdlib.h>

#include "../../Inputs/data.h"

KERNEL void product(int n, int m, Row *c, Row *a, Row *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

// The second nest is reached with new code for the first in place. Its sums move to the heap.
KERNEL void two_nests(int n, int m) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) A[i][j] += B[i][j];
  puts("between");
  for (int j = 0; j < m; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += A[i][j];
    C[0][j] = sum * B[0][j];
  }
}

static void blend(double *cell, double with) { *cell = 0.5 * *cell + with; }

KERNEL void calling(int n, int m) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) blend(&B[i][j], C[i][j]);
}

KERNEL int decided(int n, int m, double *a) {
  for (int i = 0; i < n / 2; i++) {
    if (2 * i + 1 >= n) abort();
    a[2 * i + 1] += 1;
  }
  int i = 0;
  while (i < n - i && 3 * i < m - i) i++;
  return i;
}

KERNEL double neighbours(long n, long i, long j, double *a) {
  return a[i * n + j] - a[i * n + j + 1] * a[(i + 1) * n + j] + a[(i + 2) * n + j] * a[(i + 3) * n + j];
}

KERNEL void requested(int n, int m) {
#pragma clang loop distribute(enable)
  for (int j = 1; j < m; j++) {
    A[0][j] += A[0][j - 1];
    B[0][j] += C[0][j];
  }
#pragma unroll_and_jam(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) C[i][j] += A[0][j];
}

int main(void) {
  fill();
  product(N, M, C, A, B);
  product(N, M, C, C, B);
  two_nests(N, M);
  calling(N, M);
  printf("%d %a\n", decided(N, M, A[1]), neighbours(ROW, 3, M, A[0]));
  requested(N, M);
  show();
}
