// Pragmas work under -polly with no further flag, at every level, and only one that cannot be met warns.
// RUN: %same_output %s -O1 -Rpass=polly-loop-transform 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: %same_output %s -Os -Rpass=polly-loop-transform 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: %same_output %s -O3 -g -Rpass=polly-loop-transform 2>&1 | FileCheck %s --implicit-check-not=warning:
#include <stdio.h>

float a[103], b[103], c[103][103];

__attribute__((noinline)) void jam(int n) {
  // CHECK: pragmas.c:[[@LINE+2]]:{{.*}} loop unroll-and-jammed
#pragma unroll_and_jam(4)
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int j = 0; j < 103; j++)
      s += c[i][j] * b[j];
    a[i] = s;
  }
}

__attribute__((noinline)) void chain(int n) {
  // CHECK: pragmas.c:[[@LINE+3]]:{{.*}} loop vectorized (vectorization width: 4
  // CHECK: pragmas.c:[[@LINE+2]]:{{.*}} loop unrolled
#pragma clang loop vectorize_width(4) unroll_count(2)
  for (int i = 0; i < n; i++)
    a[i] += b[i];
}

// The bits of this sum depend on how LLVM vectorizes it.
__attribute__((noinline)) float sum(int n) {
  float s = 0;
  // CHECK: pragmas.c:[[@LINE+2]]:{{.*}} loop vectorized by LLVM's own pass
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++)
    s += a[i];
  return s;
}

__attribute__((noinline)) void recurrence(int n, int *p) {
  // CHECK: pragmas.c:[[@LINE+2]]:{{.*}} warning: loop not vectorized:
#pragma clang loop vectorize(enable)
  for (int i = 1; i < n; i++)
    p[i] = p[i - 1] * 3 % 101;
}

int main(void) {
  static volatile int n = 103;
  int p[103] = {1};
  for (int i = 0; i < n; i++) {
    b[i] = 1.0f / (i + 1);
    for (int j = 0; j < n; j++)
      c[i][j] = i - 0.3f * j;
  }
  jam(n);
  chain(n);
  recurrence(n, p);
  printf("%a %d\n", sum(n), p[102]);
}
