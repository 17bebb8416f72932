// A scalar is an array with a dimension for each loop that it does not outlive.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-scops>' -disable-output %t.ll | FileCheck %s
// CHECK: temporary [[SUM:sum[_0-9a-z]*]]
// CHECK: write {{.*}}[i0, i1, i2] -> [[SUM]][i0, i1]

void f(int n, double c[][256], double a[][256], double b[][256]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = 2 * sum;
    }
}
