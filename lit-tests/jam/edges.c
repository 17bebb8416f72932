// Inner loops whose bounds differ from copy to copy, or that isl cuts into pieces.
// RUN: %same_output %s -Rpass=polly --polly='-polly-process-unprofitable -polly-matmul-opt=0' \
// RUN:   --optimized=upper,band,shifted,two_loops 2>&1 \
// RUN:   | FileCheck %s
// RUN: %clang -O2 -mllvm -polly -mllvm -polly-print-ast -mllvm -polly-only-func=upper -mllvm -polly-register-tile-sizes=2 \
// RUN:   -mllvm -polly-tiling=0 -c %s -o /dev/null | FileCheck %s --check-prefix=AST
// RUN: %clang -O2 -mllvm -polly -mllvm -polly-print-ast -mllvm -polly-only-func=band -mllvm -polly-matmul-opt=0 -c %s -o /dev/null \
// RUN:   | FileCheck %s --check-prefix=BAND

#include "../Inputs/matrices.h"

// The first copy starts alone, and a group that is not full runs as it was written.
// AST:      for (c0 =
// AST-NEXT:   if (
// AST-NEXT:     for (c1 = 2 * c0; c1 <= 2 * c0 + 1;
// AST-NEXT:       for (c2 = c1; c2 <=
// AST-NEXT:         S1(c1, c2);
// AST-NEXT:     for (c2 = 2 * c0 + 1;
// AST-NEXT:       for (c1 = 0; c1 <= 1; c1 += 1) // 2 copies
// AST-NEXT:         S1(2 * c0 + c1, c2);
// AST-NEXT:   else
// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(upper, double, double) {
  FOR(i, 0, n) FOR(j, i, n)
    c[i] += a[i * n + j] * b[j];
}

// The size test asks for a wide band, not just for a large matrix.
// BAND: size: {{[3-9][0-9]}} <= {{.*min.*}}
// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(band, double, double) {
  FOR(i, 0, n) FOR(j, i > m / 3 ? i - m / 3 : 0, i + p / 4 < n ? i + p / 4 : n)
    c[i] += a[i * n + j] * b[j];
}

// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(shifted, double, double) {
  FOR(i, 2, n) FOR(j, 0, n) {
    if (j > 0) c[i] += a[i * n + j] * b[j];
    if (j < i) c[i] -= a[i * n + j] * b[n + j];
  }
}

// CHECK: :[[@LINE+2]]:{{.*}}unrolled and jammed
ROUTINE(two_loops, double, double) {
  FOR(i, 0, n) {
    double sum = 0;
    FOR(j, 0, i) sum += a[i * n + j] * b[j];
    sum *= 0.5;
    FOR(j, i + 1, n) sum -= a[i * n + j] * b[j];
    c[i] = sum;
  }
}

int main(void) {
  RUN(upper, F64, F64, .square = 1);
  RUN(band, F64, F64, .square = 1);
  RUN(shifted, F64, F64, .square = 1);
  RUN(two_loops, F64, F64, .square = 1);
}
