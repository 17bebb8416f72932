// Where iterations do depend on each other, the source's loop runs: from the start, or from the group that finds out.
// RUN: %same_output %s -O3 -march=native --polly=-polly-lanes=always --optimized=shifted,rows,watched,pivot,failing \
// RUN:   --fallback=shifted,rows,stale
#include "../Inputs/data.h"
#include <errno.h>
#include <math.h>

KERNEL void shifted(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) y[i] = sqrt(fabs(x[i])) + 1;
}

KERNEL void rows(int n, int m, int ld, double *x) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++) x[i * ld + j] /= 2 + x[i * ld + j - 1];
}

KERNEL void watched(int n, const int *from, const double *x, double *y, double *z) {
  for (int i = 0; i < n; i++) z[i] += 1, y[i] = sqrt(fabs(x[from[i]]));
}

KERNEL void pivot(int n, int k, double *x) {
  for (int i = 0; i < n; i++) x[i] = sqrt(fabs(x[i] + x[k]));
}

// The scratch row is filled only as far as `filled`, so a longer sum would read what is there from before.
KERNEL void stale(int n, int filled, int summed, double *x, double *work) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < filled; j++) work[j] = x[i] / (j + 1);
    for (int j = 0; j < summed; j++) x[i] += work[j];
  }
}

// The last failure decides what is in `errno`.
KERNEL void failing(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) y[i] = fmin(exp(x[i]), fmin(sqrt(x[i]), 9));
}

HELPER void run(int n) {
  int from[ROW];
  fill();
  for (int i = 0; i < ROW; i++) from[i] = i == 70 || i == 101 ? ROW + i - 1 : i;
  shifted(n, A[0], A[1]), shifted(n, A[2], A[2] + 1), rows(n, 20, 20, B[0]), rows(n, 20, 19, B[20]);
  watched(n, from, A[3], A[4], A[5]), pivot(n, 50, A[6]), stale(n, 5, 5, A[7], A[8]), stale(n, 5, 6, A[7], A[8]);
  for (int order = 0; order < 2; order++) {
    for (int i = 0; i < n; i++) C[0][i] = i == 2 + order ? 1e9 : i == 3 - order ? -1 : 1;
    errno = 0, failing(n, C[0], C[1]), printf("%d\n", errno);
  }
  show();
}

int main(void) { run(N); }
