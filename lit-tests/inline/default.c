// Under -polly, a call that LLVM's inliner left is inlined, unless -polly-run-inliner=0.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f -mllvm -inline-threshold=-1000 -mllvm \
// RUN:   -locally-hot-callsite-threshold=-1000 2>&1 \
// RUN:   | FileCheck %s
// RUN: %same_output %s -O3 -mllvm -inline-threshold=-1000 -mllvm -locally-hot-callsite-threshold=-1000 \
// RUN:   --polly=-polly-run-inliner=0 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OFF
// CHECK: remark: inlined {{.*}}update
// CHECK: remark: optimized loop nest: {{.*}}reordered
// OFF: not optimized: it calls `update`

#include "../Inputs/data.h"

void update(double *cell, double by) { *cell += by; }

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      update(&a[i][j], b[i][j]);
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
