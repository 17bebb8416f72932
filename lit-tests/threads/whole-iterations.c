// A temporary that only the first iteration writes in one way, or only the last reads, is still that thread's own.
// FLAGS: -fno-unroll-loops
// POLLY: -polly-parallel-force -polly-process-unprofitable
// RUN: env OMP_NUM_THREADS=3 %same_output %s -lgomp -Rpass=polly --optimized=first,last 2>&1 | FileCheck %s
// RUN: printf 'polly-recipes 1\nfirst 1: parallelize\n' > %t.recipes
// RUN: env OMP_NUM_THREADS=3 %same_output %s -lgomp --polly=-polly-recipes=%t.recipes --optimized=first
#include <stdio.h>

#define KERNEL __attribute__((noinline))

KERNEL void first(int n, int *restrict a, const int *restrict b) {
  // CHECK: whole-iterations.c:[[@LINE+1]]:{{.*}} on threads
  for (int i = 0; i < n; i++) {
    int sum = 1;
    if (i >= 1) sum += b[i - 1];
    a[i] = sum - b[i + 1];
  }
}

KERNEL void last(int n, int *restrict a, const int *restrict b, int *restrict end) {
  // CHECK: whole-iterations.c:[[@LINE+1]]:{{.*}} on threads
  for (int i = 0; i < n; i++) {
    int old = a[i];
    a[i] = old * b[i];
    if (i == n - 1) *end = old;
  }
}

int main(void) {
  int a[40], b[41], end = 0;
  for (int i = 0; i < 41; i++) b[i] = i * 7 % 11 + 2;
  for (int n = 0; n <= 40; n++) {
    first(n, a, b);
    last(n, a, b, &end);
    for (int i = 0; i < n; i++) printf("%d ", a[i]);
    printf("%d\n", end);
  }
}
