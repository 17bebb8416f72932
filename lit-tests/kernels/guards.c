// Row pointers get a kernel. Repeated rows, overlap and a failed allocation run the original loops.
// RUN: %same_output %s -Rpass=polly -Wl,--wrap=malloc --optimized=rows,flat,starved --fallback=rows,flat,starved 2>&1 \
// RUN:   | FileCheck %s
// CHECK-COUNT-3: packed matrix kernel

#include "../Inputs/matrices.h"

static volatile int is_starved;
void *__real_malloc(size_t);
void *__wrap_malloc(size_t size) { return is_starved ? NULL : __real_malloc(size); }

KERNEL void rows(long n, long m, double **c, double **a, double **b) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, n) c[i][j] += a[i][k] * b[k][j];
}

KERNEL void flat(long n, long m, Row *c, Row *a, Row *b) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, n) c[i][j] += 0.01 * a[i][k] * b[k][j];
}

KERNEL void starved(long n, long m) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, n) C[i][j] += A[i][k] * B[k][j];
}

__attribute__((optnone, noinline)) int main(void) {
  double *a[ROW], *b[ROW], *c[ROW];
  fill();
  FOR(i, 0, ROW) a[i] = A[i / 2], b[i] = B[ROW - 1 - i], c[i] = C[i * 7 % ROW] + i % 5;
  rows(N, M, c, a, b), show();
  c[9] = c[8] + 1;
  rows(N, M, c, a, b), show();
  flat(N, M, C, A, A), show();
  flat(N, M, C, A, C + 3), show();
  starved(N, M), show();
  is_starved = 1;
  starved(N, M);
  is_starved = 0;
  show();
}
