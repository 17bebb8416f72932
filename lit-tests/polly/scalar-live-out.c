// A value that is used after the nest comes from the last iteration.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL double f(int n, int m, Row *a, Row *b) {
  double last = -1;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      last = a[i][j] + b[i][j];
      a[i][j] = last;
    }
  return last;
}

int main(void) {
  fill();
  printf("%a\n", f(N, M, A, B));
  printf("%a\n", f(0, M, A, B));
  show();
}
