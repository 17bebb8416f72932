// A test on data that stands outside the inner loop in the source stays outside it once the loop is jammed.
// RUN: %same_output %s -Rpass=polly --polly='-polly-process-unprofitable -polly-matmul-opt=0' \
// RUN:   --optimized=skips_zeros,ragged,in_place 2>&1 | FileCheck %s
// RUN: %clang -O2 -mllvm -polly -mllvm -polly-print-ast -mllvm -polly-only-func=skips_zeros -mllvm -polly-matmul-opt=0 \
// RUN:   -mllvm -polly-register-tile-sizes=2 -mllvm -polly-tiling=0 -mllvm -polly-process-unprofitable \
// RUN:   -c %s -o /dev/null | FileCheck %s --check-prefix=AST

#include "../Inputs/matrices.h"

// AST:      if (the statement's condition holds throughout)
// AST-NEXT:   for (c3 =
// AST-NEXT:     for (c2 = 0; c2 <= 1; c2 += 1) // 2 copies
// AST-NEXT:       S0(c0, 2 * c1 + c2, c3);
// AST-NEXT: else
// AST-NEXT:   for (c2 = 2 * c1;
// AST-NEXT:     for (c3 =
// AST-NEXT:       S0(c0, c2, c3);
// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(skips_zeros, double, double) {
  FOR(j, 0, m) FOR(k, 0, p)
    if (b[j * p + k] != 0) FOR(i, 0, n)
      c[j * n + i] += b[j * p + k] * a[k * n + i];
}

// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(ragged, double, double) {
  FOR(k, 0, n)
    if (b[k] != 0) FOR(i, k, n)
      c[i] += b[k] * a[k * n + i];
}

// Each copy's test reads what the copy before it has written.
ROUTINE(in_place, double, double) {
  FOR(i, 0, n) c[i] = b[i];
  FOR(k, 0, n)
    if (c[k] > 0) FOR(i, k + 1, n)
      c[i] -= c[k] * a[k * n + i];
}

int main(void) {
  RUN(skips_zeros, F64, F64, .zeros = 1);
  RUN(ragged, F64, F64, .square = 1, .zeros = 1);
  RUN(in_place, F64, F64, .square = 1);
}
