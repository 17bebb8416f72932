// A program with a private sorting routine named qsort, and a product of matrices held as row pointers.
// FLAGS: -w
#include <stdio.h>
#define N 300
static double cells[3][N][N];
static double *rows[3][N];

static void qsort(int v[], int left, int right) {
  if (left >= right) return;
  int last = left;
  for (int i = left + 1; i <= right; i++)
    if (v[i] < v[left]) { int t = v[++last]; v[last] = v[i]; v[i] = t; }
  int t = v[left]; v[left] = v[last]; v[last] = t;
  qsort(v, left, last - 1);
  qsort(v, last + 1, right);
}
__attribute__((noinline)) void product(int n, double **c, double **a, double **b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}
int main(void) {
  int order[N];
  for (int i = 0; i < N; i++) order[i] = i * 7 % N;
  qsort(order, 0, N - 1);
  for (int m = 0; m < 3; m++)
    for (int i = 0; i < N; i++) {
      rows[m][i] = cells[m][order[i]];
      for (int j = 0; j < N; j++) rows[m][i][j] = (i * 3 + j + m) % 7 * 0.25;
    }
  product(N, rows[0], rows[1], rows[2]);
  double s = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) s = s * 0.999 + rows[0][i][j];
  printf("%a\n", s);
}

// RUN: %same_output %s -O3 --optimized=product
