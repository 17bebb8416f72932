// Options that turn the kernel off leave the other transformations on.
// DEFINE: %{run} = %same_output %s -Rpass=polly --optimized=product
// RUN: %{run} 2>&1 | FileCheck %s --check-prefix=ON
// RUN: %{run} --polly=-polly-vectorizer=polly 2>&1 | FileCheck %s --check-prefix=ON
// RUN: %{run} --polly=-polly-vectorizer=stripmine 2>&1 | FileCheck %s --check-prefix=OFF
// RUN: %{run} --polly='-polly-vectorizer=none -polly-process-unprofitable' 2>&1 | FileCheck %s --check-prefix=OFF
// RUN: %{run} --polly=-polly-pattern-matching-based-opts=0 2>&1 | FileCheck %s --check-prefix=OFF
// RUN: %{run} -ffreestanding 2>&1 | FileCheck %s --check-prefix=OFF
// ON: packed matrix kernel
// OFF-NOT: matrix kernel

#include "../Inputs/matrices.h"

ROUTINE(product, double, double) {
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p)
    c[i * m + j] += a[i * p + k] * b[k * m + j];
}

int main(void) { RUN(product, F64, F64); }
