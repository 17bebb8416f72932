// New loops carry what was proved, and never a request that would let LLVM reorder a sum.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=polly -S %t.ll | FileCheck %s --implicit-check-not=llvm.loop.vectorize
// CHECK: store {{.*}} !alias.scope {{.*}} !noalias {{.*}} !llvm.access.group
// CHECK: !"llvm.loop.parallel_accesses"

void f(int n, double c[][256], double a[][256], double b[][256]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}
