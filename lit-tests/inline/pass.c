// A call is inlined when that lets the nest be optimized.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=polly-inline -pass-remarks=polly -S %t.ll 2>&1 | FileCheck %s
// CHECK: inlined {{.*}}update{{.*}} so that the loop nest can be optimized
// CHECK-LABEL: define {{.*}} @f(
// CHECK-NOT: call void @update

void update(double *cell, double by) { *cell += by; }

void f(long n, long m, double a[][256], double b[][256]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      update(&a[i][j], b[i][j]);
}
