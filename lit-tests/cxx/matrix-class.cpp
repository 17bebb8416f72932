// A matrix class with its sizes and storage behind references.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"
#include <vector>

struct Matrix {
  size_t rows, columns;
  std::vector<double> cells;
  Matrix(size_t n, double *from) : rows(n), columns(n), cells(from, from + n * n) {}
  double &operator()(size_t i, size_t j) { return cells[i * columns + j]; }
};

extern "C" KERNEL void f(Matrix &c, Matrix &a, Matrix &b) {
  for (size_t i = 0; i < c.rows; i++)
    for (size_t j = 0; j < c.columns; j++)
      for (size_t k = 0; k < a.columns; k++)
        c(i, j) += a(i, k) * b(k, j);
}

int main() {
  fill();
  Matrix a(N, (double *)A), b(N, (double *)B), c(N, (double *)C);
  f(c, a, b);
  show_bytes(c.cells.data(), c.cells.size() * sizeof(double));
  show();
}
