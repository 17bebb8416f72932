// A variable-length array gets all its dimensions back.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='print<polly-scops>' -disable-output %t.ll | FileCheck %s
// CHECK: array a at a + 0, strides [{{4\*[mp]\*[mp]}}, 4*p, 4]
// CHECK: write {{.*}} -> a[i0, i1, i2]

void f(long n, long m, long p, float a[n][m][p]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      for (long k = 0; k < p; k++)
        a[i][j][k] += 1;
}
