// The fusion options overrule the cost model, which leaves both functions alone.
// RUN: %clang -O2 -mllvm -polly -Rpass=polly -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --allow-empty --check-prefix=MODEL
// RUN: %clang -O2 -mllvm -polly -mllvm -polly-opt-fusion=max -Rpass=polly -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MAX
// RUN: %clang -O2 -mllvm -polly -mllvm -polly-loopfusion-greedy -Rpass=polly -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MAX
// RUN: %clang -O2 -mllvm -polly -mllvm -polly-opt-fusion=min -Rpass=polly -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MIN
// RUN: %same_output %s -O2 --optimized=apart --polly=-polly-opt-fusion=max
// RUN: %same_output %s -O2 --optimized=together --polly=-polly-opt-fusion=min
// MODEL-NOT: {{fused|distributed}} loops
#include <stdio.h>

__attribute__((noinline)) void apart(long n, float *a, float *b) {
  // MAX: options.c:[[@LINE+1]]:{{.*}} fused loops
  for (long i = 0; i < n; i++) a[i] = a[i] * 3 + 1;
  for (long i = 0; i < n; i++) b[i] = b[i] * 5 + 2;
}

__attribute__((noinline)) void together(long n, float *a, float *b) {
  // MIN: options.c:[[@LINE+1]]:{{.*}} distributed loops
  for (long i = 0; i < n; i++) {
    a[i] = a[i] * 3 + 1;
    b[i] = b[i] * 5 + 2;
  }
}

float a[100], b[100];

int main(void) {
  for (volatile long n = 0; n < 100; n += 33) {
    apart(n, a, b);
    together(n, a, b);
    together(n, a, a + 1);
  }
  for (int i = 0; i < 100; i++) printf("%a %a\n", a[i], b[i]);
}
