// A small product runs unpacked and calls no allocator. Nests that differ only in their arrays share their routines.
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-trace -Wl,--wrap=malloc %s -o %t && %t 2>&1 | FileCheck %s
// RUN: %clang -O3 -mllvm -polly -S -emit-llvm %s -o - | grep -c '^define.*polly_rs.routine' > %t.both
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-only-func=first -S -emit-llvm %s -o - \
// RUN:   | grep -c '^define.*polly_rs.routine' | cmp - %t.both

#include <stdio.h>

#define PRODUCT(name)                                                                                                  \
  __attribute__((noinline)) void name(long n, double *c, const double *a, const double *b) {                           \
    for (long i = 0; i < n; i++)                                                                                       \
      for (long j = 0; j < n; j++)                                                                                     \
        for (long k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];                                      \
  }
PRODUCT(first)
PRODUCT(second)

static double a[100 * 100], b[100 * 100], c[100 * 100];
static volatile int allocations;

void *__real_malloc(size_t);
void *__wrap_malloc(size_t bytes) { return allocations++, __real_malloc(bytes); }

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < 100 * 100; i++) a[i] = b[i] = 1;
  // CHECK:      optimized first
  // CHECK-NEXT: 0 allocations, 31
  first(31, c, a, b);
  fprintf(stderr, "%d allocations, %g\n", allocations, c[31 * 31 - 1]);
  // CHECK-NEXT: optimized second
  // CHECK-NEXT: 1 allocations, 100
  second(100, c, a, b);
  fprintf(stderr, "%d allocations, %g\n", allocations, c[100 * 100 - 1]);
}
