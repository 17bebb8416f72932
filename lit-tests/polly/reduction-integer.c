// An integer sum is reordered.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=f 2>&1 | FileCheck %s
// CHECK: remark: optimized loop nest: {{.*}}reordered

#include "../Inputs/data.h"

KERNEL unsigned f(int n, int m, unsigned a[][ROW]) {
  unsigned sum = 0;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      sum += a[i][j];
  return sum;
}

int main(void) {
  fill();
  static unsigned bits[ROW][ROW];
  __builtin_memcpy(bits, A, sizeof bits);
  printf("%u\n", f(N, M, bits));
  show();
}
