// A check that calls a function would rule the nest out. Once it is folded, the nest is optimized.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-value-computeout=10 -Rpass-missed=polly -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BUDGET
// CHECK: remark: removed a test that is always
// CHECK: remark: optimized loop nest: {{.*}}reordered
// BUDGET: it calls `puts`

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *restrict a, Row *restrict b) {
  for (int j = 0; j < m / 2; j++)
    for (int i = j; i < n; i++) {
      if (2 * j + 1 - i > m - j - 1) puts("out of range");
      a[i][j] += b[i][j];
    }
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
