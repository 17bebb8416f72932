// The rows of a vector of vectors are inspected at run time.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered{{.*}}checks the row pointers

#include "../Inputs/data.h"
#include <vector>

using Matrix = std::vector<std::vector<double>>;

extern "C" KERNEL void f(Matrix &c, const Matrix &a, const Matrix &b) {
  for (size_t i = 0; i < a.size(); i++)
    for (size_t j = 0; j < b[0].size(); j++)
      for (size_t k = 0; k < b.size(); k++)
        c[i][j] += a[i][k] * b[k][j];
}

int main() {
  fill();
  Matrix a, b, c;
  for (int i = 0; i < N; i++)
    a.emplace_back(A[i], A[i] + N), b.emplace_back(B[i], B[i] + N), c.emplace_back(N);
  f(c, a, b);
  for (auto &row : c)
    show_bytes(row.data(), row.size() * sizeof(double));
  show();
}
