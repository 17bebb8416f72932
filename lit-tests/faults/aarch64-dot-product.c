// A matrix times a transposed matrix, as dot products of rows. Build for aarch64-linux-gnu with default flags.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
__attribute__((noinline)) void product(int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = 0;
      for (int k = 0; k < n; k++) s += a[i * n + k] * b[j * n + k];
      c[i * n + j] = s;
    }
}
int main(void) {
  int n = 150;
  double *a = malloc(n * n * 8), *b = malloc(n * n * 8), *c = malloc(n * n * 8);
  for (int i = 0; i < n * n; i++) a[i] = 1.0 / (1 + i % 17), b[i] = 1.0 / (3 + i % 29);
  product(n, c, a, b);
  unsigned long s = 0, u;
  for (int i = 0; i < n * n; i++) memcpy(&u, c + i, 8), s = s * 31 + u;
  printf("%lx\n", s);
}

// LLVM's vectorizer would split the fused multiply-adds of the plain build's sum.
// DEFINE: %{flags} = -O3 --target=aarch64-linux-gnu -fuse-ld=lld -static
// RUN: %plain_clang %{flags} -fno-vectorize %s -o %t.plain && qemu-aarch64 %t.plain > %t.expected
// RUN: %clang %{flags} -mllvm -polly -mllvm -polly-trace %s -o %t
// RUN: qemu-aarch64 %t 2> %t.trace | diff - %t.expected
// RUN: FileCheck %s < %t.trace
// CHECK: polly: optimized product
