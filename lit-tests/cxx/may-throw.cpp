// A function that throws outside the nest, with an object to destroy.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

struct Farewell {
  ~Farewell() { puts("left"); }
};

KERNEL void check(int size) {
  if (size > 120)
    throw size;
}

extern "C" KERNEL void f(int n, int m, Row *a, Row *b) {
  Farewell farewell;
  check(m);
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += b[i][j];
  check(n);
}

int main() {
  fill();
  try {
    f(N, M, A, B);
  } catch (int size) {
    printf("%d\n", size);
  }
  show();
}
