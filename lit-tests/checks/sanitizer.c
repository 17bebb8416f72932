// `-fsanitize=array-bounds` in its three forms. The handler of the default one returns into the loop: here it prints
// the index, so the two builds must report the same failures in the same order.
// RUN: %same_output %s -O3 -fsanitize=array-bounds -fno-sanitize-link-runtime -Rpass=polly \
// RUN:   --optimized=product,single --fallback=product,single > %t.out 2> %t.err
// RUN: FileCheck %s --check-prefixes=CHECK,RECOVER < %t.err
// RUN: FileCheck %s --check-prefix=OUTPUT < %t.out
// RUN: %clang %s -O3 -mllvm -polly -fsanitize=array-bounds -fsanitize-trap=all -Rpass=polly -c -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='remark: optimized'
// RUN: %clang %s -O3 -mllvm -polly -fsanitize=array-bounds -fno-sanitize-recover=all -Rpass=polly -c -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='remark: optimized'
// CHECK: remark: optimized loop nest: {{.*}}matrix kernel
// RECOVER: remark: optimized loop nest: proved the innermost loop parallel
// OUTPUT: within bounds
// OUTPUT-NEXT: index 4096
// OUTPUT: index 4096

#include "../Inputs/data.h"

// What overruns `cells` stays within the object.
struct {
  double cells[64 * 64], spare[ROW];
} x;

__attribute__((noinline)) void __ubsan_handle_out_of_bounds(void *where, size_t index) { printf("index %zu\n", index); }

KERNEL void product(int n, int stride) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * x.cells[k * stride + j];
}

KERNEL void single(int n, const double *restrict from) {
  for (int i = 0; i < n; i++)
    x.cells[i] += from[i];
}

int main(void) {
  fill();
  single(4096, *B);
  product(64, 64);
  puts("within bounds");
  single(4097, *B);
  product(64, 65);
  show();
}
