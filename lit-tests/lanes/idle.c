// An idle lane raises no exception, reads no unreadable address and writes nothing.
// DEFINE: %{all} = guarded,chosen,ragged,divided,sparse,search
// RUN: %same_output %s -O3 -fno-vectorize --polly=-polly-lanes=always --optimized=%{all}
// RUN: %same_output %s -O3 -fno-vectorize -march=native --polly=-polly-lanes=always --optimized=%{all}
#define _GNU_SOURCE
#include "../Inputs/data.h"
#include <fenv.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

KERNEL void guarded(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    if (x[i] > 0) y[i] = sqrt(x[i]) < 0.5 ? log(x[i]) : 1 / x[i];
}

KERNEL void chosen(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double z = x[i];
    y[i] = z != 0 ? 3 / z : 7;
  }
}

// A lane that has finished would overflow if it went on.
KERNEL void ragged(int n, const int *steps, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double z = x[i];
    for (int k = 0; k < steps[i]; k++) z *= z;
    y[i] = z;
  }
}

KERNEL void divided(int n, const int *by, const double *x, int *quotient) {
  for (int i = 0; i < n; i++)
    if (by[i] && x[i] < 5) quotient[i] = 1000 / by[i];
}

// Only the marked cells of `x` exist, and only those of `y` can be written.
KERNEL void sparse(int n, const int *marks, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    if (marks[i]) y[i] = sqrt(fabs(x[i])) + x[marks[i]];
}

// The array ends with the first match, long before `n`.
KERNEL int search(int n, const double *x) {
  for (int i = 0; i < n; i++)
    if (x[i] == 4) return i;
  return -1;
}

// The first `count` cells are on an ordinary page, and those after them have this protection.
HELPER double *fenced(int count, int protection) {
  long page = sysconf(_SC_PAGESIZE);
  char *pages = mmap(0, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + 2 * page, page, protection);
  return (double *)(pages + 2 * page) - count;
}

HELPER void run(int n) {
  int steps[ROW], marks[ROW], quotients[ROW] = {0};
  double *x = fenced(37, PROT_NONE), *y = fenced(37, PROT_READ), *list = fenced(701, PROT_NONE);
  fill();
  for (int i = 0; i < ROW; i++) steps[i] = i % 3 ? 12 : 0, marks[i] = i < 37 ? i % 5 : 0;
  for (int i = 0; i < ROW; i += 3) A[0][i] = 0, A[1][i] = 1e200;
  for (int i = 0; i < 37; i++) x[i] = i;
  list[700] = 4;
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  guarded(n, A[0], B[0]), chosen(n, A[0], B[1]), ragged(n, steps, A[1], B[2]), divided(n, steps, A[2], quotients);
  sparse(n, marks, x, y), show(), show_bytes(y, 37 * sizeof *y), show_bytes(quotients, sizeof quotients);
  printf("%d\n", search(1000 * n, list));
}

int main(void) { run(N); }
