// Checks that fail at the low end, by wrapping, or before the source loads through a pointer that is not valid.
// RUN: %same_output %s -O3 --polly=-polly-process-unprofitable --optimized=stencil,strided,late \
// RUN:   --fallback=stencil,strided,late | FileCheck %s
// CHECK: stencil returns
// CHECK: stencil throws {{.*}}(which is 18446744073709551615)
// CHECK: stencil throws {{.*}}(which is 1599)
// CHECK: strided returns
// CHECK: strided returns
// CHECK: strided throws
// CHECK: strided throws
// CHECK: late returns
// CHECK: late throws

#include "Inputs/attempt.h"

extern "C" KERNEL void stencil(int n, int m, int shift, Vector &out, Vector &in) {
  for (int j = 1; j < m - 1; j++)
    for (int i = 1; i < n - 1; i++)
      out.at(i * m + j) = in.at((i - 1) * m + j + shift) + in.at((i + 1) * m + j + shift);
}

extern "C" KERNEL void strided(size_t n, size_t first, size_t stride, Vector &cells) {
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i < n; i++)
      cells.at(first + i * stride + j) += i;
}

extern "C" KERNEL void late(long n, long m, Vector &cells, double **weights) {
  for (long i = 1; i < n; i++)
    for (long j = 0; j < m; j++) {
      double &cell = cells.at(i * m + j);
      cell *= (*weights)[j];
    }
}

int main() {
  Vector out = numbers(1600), in = numbers(1599), few = numbers(40);
  for (int shift : {0, -2, 1})
    attempt("stencil", [&] { stencil(40, 40, shift, out, in); });
  attempt("strided", [&] { strided(40, 0, 40, out); });
  attempt("strided", [&] { strided(40, 1560, -40, out); });
  attempt("strided", [&] { strided(40, 1559, -40, out); });
  attempt("strided", [&] { strided(33, 0, size_t(1) << 59, out); });
  double *weights = in.data();
  attempt("late", [&] { late(40, 40, out, &weights); });
  attempt("late", [&] { late(40, 40, few, nullptr); });
  show_vector(out);
}
