// RUN: %same_output %s -O3 -std=gnu99 -Rpass=polly-value-opt 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %clang -O3 -std=gnu99 -gline-tables-only -mllvm -polly -S -emit-llvm %s -o - | FileCheck %s

#include <stdio.h>
#define KERNEL __attribute__((noinline))

// CHECK-LABEL: @meeting(
// CHECK-NOT: !llvm.loop
// REMARK: loops.c:[[@LINE+3]]:{{.*}} replaced a loop by the closed form of its results
KERNEL int meeting(int n, int m) {
  int i = 0;
  while (i < n - i && 3 * i < m - i) i++;
  return i;
}

// CHECK-LABEL: @squeeze(
// CHECK-NOT: !llvm.loop
// REMARK: loops.c:[[@LINE+2]]:{{.*}} replaced a loop by the closed form of its results
KERNEL char *squeeze(char *at, int n, int m) {
  for (int i = 0; 3 * i < n - i && i < m - i; i++) at += 5;
  return at;
}

// An odd bound is never met.
// CHECK-LABEL: @endless(
// CHECK: !llvm.loop
KERNEL void endless(unsigned n) {
  for (unsigned i = 0; i != n; i += 6) {}
}

// CHECK-LABEL: @main(
int main(void) {
  static char text[400];
  volatile unsigned bound = 60;
  endless(bound);
  for (int n = -3; n < 40; n++) printf("%d %td\n", meeting(n, 50 - n), squeeze(text, n, 30 - n) - text);
  printf("%d\n", meeting(2000000000, 2000000000));
}
