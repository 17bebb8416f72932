// Sweeps are skewed and tiled in time.
// RUN: %clang -O3 -mllvm -polly -Rpass=polly -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %same_output %s -O3 --optimized=f
// RUN: %same_output %s -O3 --optimized=f --polly=-polly-process-unprofitable
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-tiling=0 -Rpass=polly -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OFF --allow-empty
// OFF-NOT: tiled
#include <stdio.h>

__attribute__((noinline)) void f(int steps, int n, double a[n][n], double b[n][n]) {
  // CHECK: time-tiles.c:[[@LINE+1]]:{{.*}} tiled line [[@LINE+1]] by 32, line [[@LINE+3]] by {{[0-9]+}}, line [[@LINE+2]] by
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) b[i][j] = 0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) a[i][j] = b[i][j];
  }
}

double a[1100 * 1100], b[1100 * 1100];

int main(void) {
  static const int sizes[] = {2, 3, 33, 1100};
  for (int s = 0; s < 4; s++) {
    int n = sizes[s];
    for (int i = 0; i < n * n; i++) a[i] = i % 251;
    f(35, n, (void *)a, (void *)b);
    double sum = 0;
    for (int i = 0; i < n * n; i++) sum += a[i] * (i % 13) + b[i];
    printf("%a\n", sum);
  }
}
