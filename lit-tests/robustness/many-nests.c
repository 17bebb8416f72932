// The function's budget also pays for LLVM's work on new code, and requests have a budget of their own.
// RUN: printf 'polly-recipes 1\nmany 12: interchange(2,1)\n' > %t.recipes
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-recipes=%t.recipes -Rpass=polly -Rpass-missed=polly \
// RUN:   -mllvm -polly-function-computeout=60000 -fno-caret-diagnostics -S %s -o %t.s 2>&1 | FileCheck %s
#define PRODUCT(c)                                                                                                     \
  for (int i = 0; i < n; i++)                                                                                          \
    for (int j = 0; j < n; j++)                                                                                        \
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];                                         \
  separate();

void separate(void);

void many(int n, double *a, double *b, double *c) {
  // CHECK-DAG: many-nests.c:[[@LINE+1]]:{{.*}} matrix kernel
  PRODUCT(c)
  PRODUCT(c) PRODUCT(c) PRODUCT(c) PRODUCT(c) PRODUCT(c) PRODUCT(c) PRODUCT(c) PRODUCT(c) PRODUCT(c)
  // CHECK-DAG: many-nests.c:[[@LINE+1]]:{{.*}} budget for this function ran out; raise -polly-function-computeout
  PRODUCT(c)
  // CHECK-DAG: many-nests.c:[[@LINE+1]]:{{.*}} loop interchanged
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j * n + i] += 1;
}
