// A loop that forbids vectors or unrolling gets no kernel; one that forbids unrolling is not jammed.
// RUN: %same_output %s -Rpass=polly --polly=-polly-process-unprofitable 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='matrix kernel'
// RUN: %same_output %s -DONLY_NOUNROLL -Rpass=polly --polly=-polly-process-unprofitable 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=jammed
// CHECK: not_unrolled 0 5 5

#include "../Inputs/matrices.h"

ROUTINE(not_unrolled, double, double) {
#pragma nounroll
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += a[i * p + k] * b[k * m + j];
}

#ifndef ONLY_NOUNROLL
ROUTINE(not_vectorized, double, double) {
  FOR(i, 0, n) FOR(k, 0, p)
#pragma clang loop vectorize(disable)
    FOR(j, 0, m) c[i * m + j] += a[i * p + k] * b[k * m + j];
}
#endif

int main(void) {
  RUN(not_unrolled, F64, F64);
#ifndef ONLY_NOUNROLL
  RUN(not_vectorized, F64, F64);
#endif
}
