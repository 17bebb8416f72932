// In `opt`, the pass may be put after the vectorizer, where it comes too late.
// RUN: %plain_clang -O1 -g -emit-llvm -c %s -o %t.bc
// RUN: %opt -passes=loop-vectorize,polly -force-vector-width=2 -pass-remarks-missed=polly %t.bc -disable-output 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ADVICE
// RUN: %opt -passes=polly,loop-vectorize -pass-remarks=polly %t.bc -disable-output 2>&1 | FileCheck %s

void columns(int n, double a[][1000]) {
  // ADVICE: LLVM has vectorized a loop in it already; run polly before the vectorizer
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] += 1;
}
