// A matrix product is tiled unless -polly-tiling=0, and in the sizes that the user gives.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-ast>' -disable-output %t.ll | FileCheck %s
// RUN: %opt -passes='print<polly-ast>' -polly-tiling=0 -disable-output %t.ll \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not="tiles of"
// RUN: %opt -passes='print<polly-ast>' -polly-default-tile-size=48 -disable-output %t.ll \
// RUN:   | FileCheck %s --check-prefix=SIZED
// CHECK: tiles of
// OFF: for (c0
// OFF-NOT: tiles of
// SIZED: floordiv({{.*}}, 48){{.*}}tiles of

void f(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}
