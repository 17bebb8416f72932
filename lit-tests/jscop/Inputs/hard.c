#include <stdio.h>
enum { N = 100 };
#define KERNEL __attribute__((noinline)) void

KERNEL lu(long n, double a[restrict N][N]) {
  for (long k = 0; k < n; k++)
    for (long i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (long j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
}

KERNEL rows(long n, double a[restrict N][N], double *restrict x, double *restrict y) {
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long j = 0; j < n; j++)
      sum += a[i][j] * x[j];
    y[i] = sum;
  }
}

KERNEL sweeps(long steps, long n, double a[restrict N][N]) {
  for (long t = 0; t < steps; t++)
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++)
        a[i][j] = (a[i - 1][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]) * 0.25;
}

double a[N][N], y[N];

int main(int argc, char **argv) {
  for (int at = 0; at < N * N; at++)
    a[at / N][at % N] = at % 13 * 0.3 + (at % (N + 1) ? 0 : 500);
  lu(N - argc, a);
  sweeps(4 + argc, N - argc, a);
  rows(N - argc, a, a[N - 1], y);
  for (int at = 0; at < N * N; at++)
    printf("%a %a\n", a[at / N][at % N], y[at % N]);
}
