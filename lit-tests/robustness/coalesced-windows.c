// The columns lie in a first window, or early in a cycle of 256. isl 0.25 coalesces the two into a larger set.
// RUN: %clang -O3 -mllvm -polly -Rpass=polly %s -o %t 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %t | FileCheck %s
// REMARK: optimized loop nest
// CHECK: {{^}}403{{$}}
#include <stdio.h>
static double t[2000][1000];
__attribute__((noinline)) void mark(int rows, int n) {
  for (int a = 0; a < n; a++) {
    int first = a <= 201, in_range = a <= 457, early = a % 256 <= 200;
    if (first | (in_range & early))
      for (int r = 0; r < rows; r++) t[r][a] += 1.0;
  }
}
int main(void) {
  volatile int n = 1000;
  mark(2000, n);
  int count = 0;
  for (int a = 0; a < 1000; a++) count += t[7][a] != 0;
  printf("%d\n", count);
}
