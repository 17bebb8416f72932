// LLVM pairs the quotients of jammed copies, and x86 would divide zeros in the rest of the register.
// RUN: %clang --target=x86_64-linux-gnu -O2 -march=znver3 -mllvm -polly -mllvm -polly-process-unprofitable \
// RUN:   -mllvm -print-before=polly-split-divisions -S -emit-llvm %s -o %t.ll 2>&1 | FileCheck %s --check-prefix=BEFORE
// RUN: FileCheck %s --check-prefix=AFTER --implicit-check-not='fdiv <2 x float>' < %t.ll

// BEFORE: fdiv <2 x float>
// AFTER: fdiv float
typedef struct { float x, y, z; } Point;

void ratios(int n, int m, int p, int c_row, int a_row, int b_row, Point *c, Point *a, float *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      for (int k = 0; k < p; k++) c[i * c_row + j].x += a[i * a_row + k].x / __builtin_sqrtf(b[k * b_row + j]);
}
