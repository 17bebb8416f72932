// `assert`, `std::array::at` and the checked `[]` of libstdc++. A failure aborts, and the handler shows what was done.
// RUN: %same_output %s -O3 -D_GLIBCXX_ASSERTIONS -Rpass=polly --optimized=asserted,fixed,indexed \
// RUN:   --fallback=asserted,fixed,indexed > %t.out 2> %t.err
// RUN: FileCheck %s < %t.err
// RUN: FileCheck %s --check-prefix=OUTPUT < %t.out
// CHECK-COUNT-3: remark: optimized loop nest: {{.*}}reordered
// OUTPUT: fixed throws
// OUTPUT-COUNT-2: aborted

#include "Inputs/attempt.h"
#include <array>
#include <cassert>
#include <csetjmp>
#include <csignal>

extern "C" KERNEL void asserted(int n, int length, double *c, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        assert(k * n + j >= 0 && k * n + j < length);
        c[i * n + j] += a[i * n + k] * a[k * n + j];
      }
}

using Cells = std::array<double, 64 * 64>;

extern "C" KERNEL void fixed(int n, Cells &c, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c.at(i * n + j) += a[i * n + k] * a[k * n + j];
}

extern "C" KERNEL void indexed(size_t n, Vector &c, const Vector &a) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++) {
      double sum = 0;
      for (size_t k = 0; k < n; k++)
        sum += a[i * n + k] * a[k * n + j];
      c[i * n + j] = sum;
    }
}

static sigjmp_buf resume;
static Cells cells;
static Vector c = numbers(65 * 65 - 1), a = numbers(65 * 65);

template <class Work> HELPER void survive(Work work) {
  signal(SIGABRT, [](int) { siglongjmp(resume, 1); });
  if (sigsetjmp(resume, 1))
    puts("aborted");
  else
    work();
  show_vector(c);
}

int main() {
  for (int n : {64, 65})
    attempt("fixed", [&] { fixed(n, cells, a.data()); });
  show_bytes(&cells, sizeof cells);
  for (int length : {64 * 64, 64 * 64 - 1})
    survive([&] { asserted(64, length, c.data(), a.data()); });
  for (int n : {64, 65})
    survive([&] { indexed(n, c, a); });
}
