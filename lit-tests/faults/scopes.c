// Local arrays of every kind of scope keep their content, and their stack, when loops are reordered.
// RUN: %same_output %s -O3 -Rpass=polly --polly='-polly-process-unprofitable -polly-loopfusion-greedy' \
// RUN:   --optimized=siblings,alive_on_entry,variable_length,allocated 2>&1 | FileCheck %s
// RUN: %same_output %s -O3 -fsanitize=address --polly='-polly-process-unprofitable -polly-loopfusion-greedy' \
// RUN:   --optimized=siblings,alive_on_entry,variable_length,allocated
#include "../Inputs/data.h"
#include <alloca.h>

KERNEL void siblings(int n, int m) {
  for (int i = 0; i < n; i++) {
    {
      double t[ROW];
      for (int j = 0; j < m; j++) t[j] = A[i][j] * 0.5;
      for (int j = 1; j < m; j++) B[i][j] = t[j] + t[j - 1];
    }
    {
      double u[ROW];
      for (int j = 0; j < m; j++) u[j] = B[i][j] * 3;
      for (int j = 1; j < m; j++) C[i][j] = u[j] - u[j - 1];
    }
  }
}

KERNEL void alive_on_entry(int n) {
  {
    double t[ROW];
    t[0] = A[0][0];
    __asm__ volatile("" : : "r"(t) : "memory");
    for (int j = 1; j < n; j++) t[j] = A[1][j];
    for (int j = 1; j < n; j++) B[0][j] = t[j] + t[j - 1];
  }
  double u[ROW];
  for (int j = 0; j < n; j++) u[j] = B[0][j] * 3;
  for (int j = 1; j < n; j++) C[0][j] = u[j] - u[j - 1];
}

KERNEL void variable_length(int n, int m) {
  for (int i = 0; i < n; i++) {
    double t[m + i];
    for (int j = 0; j < m; j++) t[j] = A[i][j] + 1;
    for (int j = 1; j < m; j++) B[i][j] += t[j] * t[j - 1];
  }
}

KERNEL void allocated(int n, int m) {
  for (int i = 0; i < n; i++) {
    double *t = alloca(m * sizeof *t);
    for (int j = 0; j < m; j++) t[j] = B[i][j] + 1;
    for (int j = 1; j < m; j++) C[i][j] += t[j] * t[j - 1];
  }
}

// Together these would overflow the usual 8 MB.
enum { LARGE = 700000 };
KERNEL void large(int n, int m) {
  for (int i = 0; i < n; i++) {
    {
      double t[LARGE];
      for (int j = 0; j < m; j++) t[j] = A[i][j] * 0.5;
      for (int j = 1; j < m; j++) B[i][j] = t[j] + t[j - 1];
    }
    {
      double u[LARGE];
      for (int j = 0; j < m; j++) u[j] = B[i][j] * 3;
      for (int j = 1; j < m; j++) C[i][j] = u[j] - u[j - 1];
    }
  }
}
// CHECK: its local arrays would no longer share their stack space

int main(void) {
  fill();
  siblings(N, M), alive_on_entry(N), variable_length(N, M), allocated(N, M);
#if !__has_feature(address_sanitizer)
  large(N, M);
#endif
  show();
}
