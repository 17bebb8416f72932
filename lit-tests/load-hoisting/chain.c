// A chain of loads is hoisted link by link.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f -fno-strict-aliasing 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}hoisted{{.*}}reordered

#include "../Inputs/data.h"

struct shape { int rows, columns; };
struct grid { struct shape *shape; Row *cells; };
struct world { struct grid *grid; };

KERNEL void f(struct world *w) {
  for (int j = 0; j < w->grid->shape->columns; j++)
    for (int i = 0; i < w->grid->shape->rows; i++)
      w->grid->cells[i][j] += i;
}

int main(void) {
  fill();
  f(&(struct world){&(struct grid){&(struct shape){N, M}, A}});
  show();
}
