// Fields of an array of structs.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

struct Particle {
  double position, velocity;
};
static Particle grid[ROW][ROW];

extern "C" KERNEL void f(int n, int m, Particle (*p)[ROW], Row *force) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      p[i][j].velocity += force[i][j];
      p[i][j].position += p[i][j].velocity / 4;
    }
}

int main() {
  fill();
  f(N, M, grid, A);
  show_bytes(grid, sizeof grid);
  show();
}
