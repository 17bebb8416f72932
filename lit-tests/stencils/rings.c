// A pipeline keeps a few rows of an array that nothing else reads.
// RUN: %same_output %s -O3 -g -march=native -Rpass=polly --optimized=smooth,bordered 2>&1 | FileCheck %s --implicit-check-not=keeps
// RUN: %same_output %s -O2 --optimized=smooth
#include "../Inputs/data.h"
#include <stdlib.h>

#define ACROSS(from, to, to_row) for (long i = from; i < to; i++) for (long j = 1; j < m - 1; j++) to_row[i * m + j] =
#define ALONG(a) a[i * m + j - 1] + a[i * m + j] + a[i * m + j + 1]
#define DOWN(a) a[(i - 1) * m + j] + a[i * m + j] + a[(i + 1) * m + j]

KERNEL void smooth(long n, long m, double *out, const double *in) {
  double *rows = malloc(n * m * sizeof *rows);
  if (!rows) return;
  // CHECK: rings.c:[[@LINE+1]]:{{.*}} keeps {{[0-9]+}} rows of
  ACROSS(0, n, rows) ALONG(in);
  ACROSS(1, n - 1, out) DOWN(rows);
  free(rows);
}

// The first and the last row are read as calloc left them.
KERNEL void bordered(long n, long m, double *out, const double *in) {
  double *rows = calloc(n * m, sizeof *rows);
  ACROSS(1, n - 1, rows) ALONG(in);
  ACROSS(1, n - 1, out) DOWN(rows);
  free(rows);
}

KERNEL double *kept(long n, long m, double *out, const double *in) {
  double *rows = calloc(n * m, sizeof *rows);
  ACROSS(0, n, rows) ALONG(in);
  ACROSS(1, n - 1, out) DOWN(rows);
  return rows;
}

int main(void) {
  static volatile long shapes[][2] = {{2, 9}, {3, 700000}, {1501, 1403}};
  for (int s = 0; s < 3; s++) {
    long n = shapes[s][0], m = shapes[s][1], bytes = n * m * sizeof(double);
    double *a = malloc(bytes), *b = calloc(1, bytes);
    for (long i = 0; i < n * m; i++) a[i] = i * 7 % 101 / 3.0;
    smooth(n, m, b, a), bordered(n, m, a, b), show_bytes(kept(n, m, b, a), bytes), show_bytes(b, bytes);
  }
}
