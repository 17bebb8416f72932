// A pointer that is reached through another loaded pointer is hoisted.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f -fno-strict-aliasing 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}hoisted{{.*}}reordered

#include "../Inputs/data.h"

struct grid { Row *cells; };
struct world { struct grid *grid; };

KERNEL void f(int n, int m, struct world *w) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      w->grid->cells[i][j] += i;
}

int main(void) {
  fill();
  f(N, M, &(struct world){&(struct grid){A}});
  show();
}
