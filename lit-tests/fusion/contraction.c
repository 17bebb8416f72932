// A local array becomes a register after fusion, unless a read may see an older or a neighbouring cell.
// RUN: %clang -O2 -mllvm -polly -mllvm -polly-opt-fusion=max -Rpass=polly -fno-caret-diagnostics -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=contracted
// RUN: %same_output %s -O2 --optimized=f --polly=-polly-opt-fusion=max
// RUN: %same_output %s -O2 --optimized=f
#include <stdio.h>
#include <string.h>

__attribute__((noinline)) void f(long n, float a[n][n], float b[n][n]) {
  float t[n][n];
  // CHECK: contraction.c:[[@LINE+1]]:{{.*}} contracted 1 local array
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) t[i][j] = a[i][j] * 3 + 1;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) b[i][j] += t[i][j] * a[i][j];
}

__attribute__((noinline)) void neighbour(long n, float *a, float *b) {
  float t[500];
  for (long i = 0; i < n; i++) t[i] = a[i] * 3 + 1;
  for (long i = 1; i < n; i++) b[i] += t[i] * t[i - 1];
}

__attribute__((noinline)) void older(long n, long m, float *a, float *b) {
  float t[500];
  memset(t, 0, sizeof t);
  for (long i = 0; i < m; i++) t[i] = a[i] * 3 + 1;
  for (long i = 0; i < n; i++) b[i] += t[i];
}

float a[500 * 500], b[500 * 500];

int main(void) {
  for (int i = 0; i < 500 * 500; i++) a[i] = i % 251;
  for (volatile long n = 2; n <= 500; n += 166) {
    f(n, (void *)a, (void *)b);
    neighbour(n, a, b);
    older(n, n / 2, a, b);
  }
  for (int i = 0; i < 500 * 500; i += 1 + i / 50) printf("%a\n", b[i]);
}
