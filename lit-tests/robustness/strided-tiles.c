// Tiles of strided loops, on which isl 0.25's loop generator fails in a gist.
// POLLY: -polly-process-unprofitable -polly-default-tile-size=3 -polly-tile-sizes=7,3,2
// RUN: %same_output %s -O2 -Rpass=polly -Rpass-missed=polly --optimized=f 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='internal error'
#include <stdio.h>

struct grids { long n, m, p, t, a_rows, b_rows; unsigned *a, *b; };
#define A(i, j, k) g->a[((i) * g->a_rows + (j)) * g->p + (k)]
#define B(i, j, k) g->b[((i) * g->b_rows + (j)) * g->p + (k)]

__attribute__((noinline)) void f(struct grids *g) {
  // CHECK: optimized loop nest
  for (long q = 0; q < g->t; q++) {
    for (long k = 2; k <= g->p - 3; k++)
      for (long j = 2; j < g->m - 2; j++)
        for (long i = 2; i < g->n - 2; i++) B(i, j, k) = (A(i - 2, j - 2, k + 1) ^ A(i + 2, j - 1, k)) + A(i, j, k + 2);
    for (long k = 2; k < g->p - 2; k++)
      for (long j = 2; j <= g->m - 3; j += 3)
        for (long i = g->n - 3; i >= 2; i -= 5) A(i, j, k) = B(i, j, k);
  }
}

int main(void) {
  enum { N = 23, CELLS = N * N * N };
  static unsigned a[CELLS], b[CELLS];
  static struct grids g = {N, N, N, 3, N, N, a, b};
  unsigned hash = 0;
  for (volatile unsigned i = 0; i < CELLS; i++) a[i] = i * 2654435761u;
  f(&g);
  for (volatile unsigned i = 0; i < CELLS; i++) hash = hash * 31 + a[i] + 7 * b[i];
  printf("%08x\n", hash);
}
