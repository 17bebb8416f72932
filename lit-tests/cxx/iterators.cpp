// Loops that step iterators and pointers.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"
#include <vector>

extern "C" KERNEL void f(std::vector<double> &sums, const double *top, int n) {
  for (auto sum = sums.begin(); sum != sums.end(); ++sum, ++top) {
    const double *cell = top;
    for (int i = 0; i < n; i++, cell += ROW)
      *sum += *cell;
  }
}

int main() {
  fill();
  std::vector<double> sums(M);
  f(sums, (double *)A, N);
  show_bytes(sums.data(), sums.size() * sizeof(double));
  show();
}
