// A view with unsigned indices, passed by value.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

struct View {
  double *data;
  unsigned rows, columns, stride;
  double &at(unsigned i, unsigned j) const { return data[i * stride + j]; }
};

extern "C" KERNEL void f(View a, View b) {
  for (unsigned j = 0; j < a.columns; j++)
    for (unsigned i = 0; i < a.rows; i++)
      a.at(i, j) += b.at(i, j);
}

int main() {
  fill();
  unsigned n = N, m = M;
  f({(double *)A, n, m, ROW}, {(double *)B, n, m, ROW});
  show();
}
