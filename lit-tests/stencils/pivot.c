// The loop is split at j == k. A negative diagonal makes that iteration change what the later ones read.
// RUN: %clang -O3 -mllvm -polly -Rpass=polly -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %same_output %s -O3 --optimized=f
#include <stdio.h>

__attribute__((noinline)) void f(int n, float d[n][n]) {
  // CHECK: pivot.c:[[@LINE+1]]:{{.*}} optimized loop nest: {{.*}}proved the innermost loop parallel
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float via = 0.5f * (d[i][k] + d[k][j]);
        d[i][j] = via < d[i][j] ? via : d[i][j];
      }
}

float d[101 * 101];

int main(void) {
  for (int n = 1; n <= 101; n += 20) {
    for (int i = 0; i < n * n; i++) d[i] = i * i % 251 - 40;
    f(n, (void *)d);
    for (int i = 0; i < n * n; i += 7) printf("%a\n", d[i]);
  }
}
