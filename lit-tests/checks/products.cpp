// Products written with `at` become matrix kernels. With one element too few in any vector, the original loops throw
// the same message, which names the index, and leave the same partial result.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=summed,rowwise,wrapping,triangle,members \
// RUN:   --fallback=summed,rowwise,wrapping,triangle,members > %t.out 2> %t.err
// RUN: FileCheck %s < %t.err
// RUN: FileCheck %s --check-prefix=OUTPUT < %t.out
// CHECK-COUNT-5: remark: optimized loop nest: {{.*}}matrix kernel
// OUTPUT: summed returns
// OUTPUT-COUNT-3: summed throws {{.*}}(which is 4488) >= this->size() (which is 4488)
// OUTPUT: members returns
// OUTPUT-COUNT-3: members throws

#include "Inputs/attempt.h"

extern "C" KERNEL void summed(size_t n, Vector &c, Vector &a, Vector &b) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++) {
      double sum = 0;
      for (size_t k = 0; k < n; k++)
        sum += a.at(i * n + k) * b.at(k * n + j);
      c.at(i * n + j) = sum;
    }
}

extern "C" KERNEL void rowwise(int n, Vector &c, Vector &a, Vector &b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c.at(i * n + j) += a.at(i * n + k) * b.at(k * n + j);
}

extern "C" KERNEL void wrapping(unsigned n, Vector &c, Vector &a, Vector &b) {
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < n; j++)
      for (unsigned k = 0; k < n; k++)
        c.at(i * n + j) += a.at(i * n + k) * b.at(k * n + j);
}

extern "C" KERNEL void triangle(long n, Vector &c, Vector &a, Vector &b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j <= i; j++)
      for (long k = 0; k < n; k++)
        c.at(i * n + j) += a.at(i * n + k) * b.at(j * n + k);
}

struct Matrix {
  size_t columns;
  Vector cells;
  double &operator()(size_t i, size_t j) { return cells.at(i * columns + j); }
};

// The copy has a destructor, so each `at` throws by way of a landing pad.
extern "C" KERNEL void members(size_t n, Vector &c, Vector &a, Vector &b) {
  struct Result : Matrix {
    Vector &home;
    ~Result() { home = cells; }
  } product{{n, c}, c};
  Matrix left{n, a}, right{n, b};
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++)
        product(i, j) += left(i, k) * right(k, j);
}

template <class Size> HELPER void run(const char *name, void kernel(Size, Vector &, Vector &, Vector &)) {
  const size_t n = 67;
  for (int cut = 0; cut < 4; cut++) {
    Vector c = numbers(n * n - (cut == 1)), a = numbers(n * n - (cut == 2)), b = numbers(n * n - (cut == 3));
    attempt(name, [&] { kernel(n, c, a, b); });
    show_vector(c);
  }
}

int main() {
  run("summed", summed);
  run("rowwise", rowwise);
  run("wrapping", wrapping);
  run("triangle", triangle);
  run("members", members);
}
