// The guard measures the rows of a vector of vectors, and reads no row that the source would not.
// RUN: %same_output %s -O3 -Rpass=polly -Rpass-analysis=polly --optimized=product,sums --fallback=product,sums \
// RUN:   > %t.out 2> %t.err
// RUN: FileCheck %s < %t.err
// RUN: FileCheck %s --check-prefix=OUTPUT < %t.out
// CHECK: remark: optimized loop nest: {{.*}}matrix kernel
// CHECK: remark: the original loops run unless {{.*}}each row is long enough
// OUTPUT: product returns
// OUTPUT-COUNT-9: product throws
// OUTPUT: sums returns
// OUTPUT: sums throws

#include "Inputs/attempt.h"

using Rows = std::vector<Vector>;

extern "C" KERNEL void product(size_t n, Rows &c, const Rows &a, const Rows &b) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++)
        c.at(i).at(j) += a.at(i).at(k) * b.at(k).at(j);
}

extern "C" KERNEL void sums(int n, double *c, const Vector *a, const Vector *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) {
        double left = a[i].at(k);
        sum += left * b[k].at(j);
      }
      c[i * n + j] = sum;
    }
}

HELPER Rows square(size_t n) {
  Rows rows;
  while (rows.size() < n)
    rows.push_back(numbers(n));
  return rows;
}

int main() {
  const size_t n = 131;
  for (int cut = -1; cut < 9; cut++) {
    Rows all[] = {square(n), square(n), square(n)};
    if (cut >= 6)
      all[cut % 3].pop_back();
    else if (cut >= 0)
      all[cut % 3][cut < 3 ? 0 : n - 1].pop_back();
    attempt("product", [&] { product(n, all[0], all[1], all[2]); });
    for (Vector &row : all[0])
      show_vector(row);
  }
  Rows a = square(n), b = square(n);
  Vector c(n * n);
  attempt("sums", [&] { sums(n, c.data(), a.data(), b.data()); });
  a[0].clear();
  attempt("sums", [&] { sums(n, c.data(), a.data(), nullptr); });
  show_vector(c);
}
