#include <stdio.h>
enum { N = 70 };
#define KERNEL __attribute__((noinline)) void

KERNEL columns(int n, int m, double a[restrict n][m], double b[restrict n][m]) {
  for (int j = 1; j < m; j++)
    for (int i = 1; i < n; i++)
      a[i][j] = a[i - 1][j] + b[i][j];
}

KERNEL product(long n, double a[restrict N][N], double b[restrict N][N], double c[restrict N][N]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

KERNEL triangle(long first, long n, double a[restrict N][N], double b[restrict N][N]) {
  for (long i = first; i < n; i++)
    for (long j = 0; j < i; j++)
      a[j][i] = b[j + 1][i] + a[j][i];
}

KERNEL pair(double a[restrict N][N], double b[restrict N][N]) {
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++)
      a[i][j] = b[i][j] * 0.5;
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++)
      b[i][j] += a[i][j];
}

double a[N][N], b[N][N], c[N][N];

int main(int argc, char **argv) {
  for (int at = 0; at < N * N; at++)
    a[at / N][at % N] = at % 13 * 0.3, b[at / N][at % N] = at % 7 * 0.7;
  columns(N + 1 - argc, N + 1 - argc, a, b);
  product(N - argc, a, b, c);
  triangle(2 + argc, N - argc, a, c);
  pair(b, a);
  for (int at = 0; at < N * N; at++)
    printf("%a %a %a\n", a[at / N][at % N], b[at / N][at % N], c[at / N][at % N]);
}
