// A group that may still be given up has stored nothing, and yet sees its own stores.
// RUN: %same_output %s -O3 -fno-strict-aliasing --polly=-polly-lanes=always
// RUN: %same_output %s -O3 -march=native -fno-strict-aliasing --polly=-polly-lanes=always
#include "../Inputs/data.h"

// The row is read after its last cell has changed.
KERNEL void last_cell(int n, int m, const int *from, const double *x, double *rows, double *y) {
  for (int i = 0; i < n; i++) {
    rows[i * ROW + m - 1] += 1;
    double a = x[from[i]];
    for (int j = 0; j < m; j++) a = a * 0.5 + rows[i * ROW + j];
    y[i] = a;
  }
}

// The indirect read first happens after some stores.
KERNEL void late_read(int n, int m, const int *from, const double *x, double *y, double *z) {
  for (int i = 0; i < n; i++) {
    double a = 0;
    for (int j = 0; j < m; j++) {
      if (a > 1) a += x[from[i]];
      a += 1;
      y[i] += a;
    }
    z[i] = a;
  }
}

HELPER void run(int n) {
  int from[ROW];
  fill();
  for (int i = 0; i < ROW; i++) from[i] = i == 41 ? ROW + 42 : i;
  last_cell(n, 40, from, A[0], B[0], C[0]);
  late_read(n, 5, from, A[2], A[3], A[4]);
  show();
}

int main(void) { run(N); }
