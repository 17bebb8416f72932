// A value carried from one iteration to the next does not pin the order.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 0; j < m; j++) {
    double previous = 0;
    for (int i = 0; i < n; i++) {
      double current = b[i][j];
      a[i][j] = current - previous;
      previous = current;
    }
  }
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
