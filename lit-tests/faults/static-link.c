// Weak references draw nothing from an archive, and yet a static program gets its buffer.
// RUN: %clang -O2 -static -Wl,--wrap=malloc -mllvm -polly %s -o %t && %t | FileCheck %s
#include "../Inputs/data.h"

static volatile size_t largest;
void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes) {
  largest = bytes > largest ? bytes : largest;
  return __real_malloc(bytes);
}

KERNEL void product(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) C[i][j] += A[i][k] * B[k][j];
}

int main(void) {
  fill();
  largest = 0;
  product(N + M);
  // CHECK: allocated
  puts(largest > 10000 ? "allocated" : "fell back");
}
