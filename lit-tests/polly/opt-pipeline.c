// -polly works in opt's default pipeline.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -O3 -polly -pass-remarks=polly -disable-output %t.ll 2>&1 | FileCheck %s
// CHECK: optimized loop nest: {{.*}}reordered

void f(long n, long m, double a[][256], double b[][256]) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
