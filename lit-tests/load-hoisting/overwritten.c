// A nest that overwrites its own bound takes the original loops.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --fallback=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}hoisted

#include "../Inputs/data.h"

KERNEL void f(int *n, int m, int a[][ROW]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < *n; i++)
      a[i][j] += j - 20;
}

int main(void) {
  fill();
  static int cells[ROW][ROW];
  int n = N;
  f(&n, M, cells);
  cells[3][4] = N;
  f(&cells[3][4], M, cells);
  show_bytes(cells, sizeof cells);
  show();
}
