// The guard rules out the exceptions of `at`. If one would be thrown, the original loops run up to it.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f --fallback=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"
#include <stdexcept>
#include <vector>

extern "C" KERNEL void f(size_t n, size_t m, std::vector<double> &sums, Row *a) {
  for (size_t j = 0; j < m; j++)
    for (size_t i = 0; i < n; i++)
      sums.at(j) += a[i][j];
}

int main() {
  fill();
  std::vector<double> sums(M);
  f(N, M, sums, A);
  try {
    f(N, M + 1, sums, A);
  } catch (std::out_of_range &) {
    puts("out of range");
  }
  show_bytes(sums.data(), sums.size() * sizeof(double));
  show();
}
