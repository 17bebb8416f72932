// The new store has the line of the old one.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=polly -S %t.ll | FileCheck %s
// CHECK: store double {{.*}} !dbg ![[AT:[0-9]+]], {{.*}}!alias.scope

void f(long n, long m, double a[][256], double b[][256]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      // CHECK: ![[AT]] = !DILocation(line: [[@LINE+1]],
      a[i][j] += b[i][j];
    }
}
