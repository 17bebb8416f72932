// What rests on interfaces that differ between versions of LLVM: errno, debug records, costs and the phases of LTO.
// RUN: %same_output %s -O3 -g -Rpass=polly --polly=-polly-process-unprofitable --optimized=product,roots 2>&1 | FileCheck %s
// CHECK: packed matrix kernel

// RUN: %opt -polly -passes='thinlto-pre-link<O2>' -print-pipeline-passes -disable-output /dev/null \
// RUN:   | FileCheck %s --check-prefix=PASS
// RUN: %opt -polly -passes='thinlto<O2>' -print-pipeline-passes -disable-output /dev/null \
// RUN:   | FileCheck %s --check-prefix=PASS
// PASS: ,polly,
#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { N = 300 };
static double a[N][N], b[N][N], c[N][N];

__attribute__((noinline)) void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

__attribute__((noinline)) void roots(int n, double to[n][n], double from[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      to[i][j] = sqrt(from[i][j]);
}

int main(void) {
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = i % 17 / 7.0, b[i / N][i % N] = i % 13 / 3.0;
  product(N, c, a, b);
  c[5][7] = -1;
  errno = 0;
  roots(N, a, c);
  printf("%d\n", errno == EDOM);
  for (int i = 0; i < N; i++)
    printf("%a\n", a[i][i * 7 % N]);
}
