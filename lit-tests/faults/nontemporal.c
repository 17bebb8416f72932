// A streaming store stays one, and its cell holds no running sum.
// RUN: %clang -O2 -mllvm -polly -mllvm -polly-process-unprofitable -mllvm -polly-only-func=sums -S -emit-llvm %s -o - \
// RUN:   -fno-discard-value-names | FileCheck %s
// RUN: %same_output %s -O3 --polly=-polly-process-unprofitable --optimized=sums
#include "../Inputs/data.h"

// CHECK: store {{.*}} !alias.scope {{.*}} !nontemporal
// CHECK-NOT: load {{.*}} !nontemporal
KERNEL void sums(int n, int m) {
  for (int j = 0; j < m; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += A[i][j];
    __builtin_nontemporal_store(sum, &B[0][j]);
  }
}

int main(void) { fill(), sums(N, M), show(); }
