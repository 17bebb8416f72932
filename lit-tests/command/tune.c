// Tuning with the real compiler. The run command makes up the times, so that any valid candidate wins.
//
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s a.c
// RUN: %polly_rs tune --candidates 1 --rounds 1 -v --nest 'skewed 1' --nest 'add 1' \
// RUN:   --build '%clang -O2 -w -Werror -c a.c && %plain_clang -Werror a.o' --run ./a.out 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ILLEGAL
// ILLEGAL: tuning skewed 1 (2 loops), add 1 (3 loops)
// ILLEGAL: skewed 1: jam(4): rejected: the plugin refuses it: {{.*}}dependence
//
// RUN: %polly_rs tune --candidates 1 --rounds 1 --build '%clang -O2 a.c && cp "$POLLY_RS_RECIPES" used' \
// RUN:   --run './a.out; if grep -q jam used; then echo 1; else echo 2; fi > "$POLLY_RS_TIME"' 2>&1 | FileCheck %s
// RUN: %same_output a.c -Werror --polly=-polly-recipes=polly.recipes --optimized=add
//
// RUN: %polly_rs tune --candidates 11 --rounds 1 --nest 'add 1' --build '%clang -O2 a.c && cp "$POLLY_RS_RECIPES" used' \
// RUN:   --run './a.out; if grep -q stage used; then echo 1; else echo 2; fi > "$POLLY_RS_TIME"' -v 2>&1 \
// RUN:   | FileCheck %s --check-prefix=VECTORS
// VECTORS: add 1: lanes: 2.0000 s
// VECTORS: add 1: block stage: 1.0000 s, the best so far

#include <stdio.h>

float a[64][64], b[64][64], c[64][64];

__attribute__((noinline)) void add(int n, float z[][64], float x[][64], float y[][64]) {
  // CHECK: tuning a.c:add 1 (3 loops)
  // CHECK: 2.00x as fast
  // CHECK-NEXT: a.c:add 1: jam(4)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        z[i][j] += x[i][k] * y[k][j];
}

__attribute__((noinline)) void skewed(int n) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      c[i][j] += c[i - 1][j + 1];
}

int main(void) {
  volatile int n = 64;
  for (int i = 0; i < n * n; i++)
    a[i / 64][i % 64] = b[i % 64][i / 64] = 1.0f / (i + 1);
  add(n, c, a, b);
  skewed(n);
  for (int i = 0; i < n; i++)
    printf("%a\n", c[i][i]);
}
