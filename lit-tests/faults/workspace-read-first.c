// A workspace is read as floats and then overwritten with integers, directly and through an index.
// RUN: %same_output %s -O3 --polly='-polly-process-unprofitable -polly-loopfusion-greedy' \
// RUN:   --optimized=direct,indirect --fallback=direct,indirect
#include "../Inputs/data.h"
#include <stdlib.h>

KERNEL void direct(int n, const float *from, double *restrict out, int *to) {
  for (int i = 1; i < n; i++) out[i] = from[i] + from[i - 1];
  for (int i = 1; i < n; i++) to[i] = (int)(out[i] * 8);
}

KERNEL void indirect(int n, const float *from, const short *restrict at, double *restrict out, int *to) {
  for (int i = 1; i < n; i++) out[i] = from[at[i]];
  for (int i = 1; i < n; i++) to[i] = (int)(out[i] * 8);
}

HELPER void *floats(void) {
  float *work = calloc(1 << 20, sizeof *work);
  for (int i = 0; i < ROW; i++) work[(1 << 19) + i] = A[0][i];
  return work + (1 << 19);
}

int main(void) {
  short at[ROW];
  for (int i = 0; i < ROW; i++) at[i] = i / 2;
  fill();
  void *first = floats(), *second = floats();
  direct(N, first, B[0], floats()), direct(N, first, B[1], first);
  indirect(N, second, at, B[2], floats()), indirect(N, second, at, B[3], second);
  show();
}
