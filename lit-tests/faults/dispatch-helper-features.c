// A row-pointer product in an AVX2 version and a plain one, chosen by the processor. Run it with: qemu-x86_64 -cpu Nehalem
#include <stdio.h>
#include <stdlib.h>
#define PRODUCT                 \
  for (int i = 0; i < n; i++)   \
    for (int j = 0; j < n; j++) \
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];

__attribute__((target("arch=x86-64-v3"), noinline)) void product_avx2(int n, double **c, double **a, double **b) { PRODUCT }
__attribute__((noinline)) void product_plain(int n, double **c, double **a, double **b) { PRODUCT }

static double **matrix(int n, int seed) {
  double **m = malloc(n * sizeof *m);
  for (int i = 0; i < n; i++) {
    m[i] = malloc(n * sizeof **m);
    for (int j = 0; j < n; j++) m[i][j] = (i * 3 + j + seed) % 7 * 0.25;
  }
  return m;
}
int main(void) {
  int n = 200;
  double **a = matrix(n, 1), **b = matrix(n, 2), **c = matrix(n, 3), s = 0;
  (__builtin_cpu_supports("avx2") ? product_avx2 : product_plain)(n, c, a, b);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) s = s * 0.999 + c[i][j];
  printf("%a\n", s);
}

// RUN: %plain_clang -O3 %s -o %t.plain && qemu-x86_64 -cpu Nehalem %t.plain > %t.expected
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-trace %s -o %t
// RUN: qemu-x86_64 -cpu Nehalem %t 2> %t.trace | diff - %t.expected
// RUN: FileCheck %s < %t.trace
// CHECK: polly: optimized product_plain
