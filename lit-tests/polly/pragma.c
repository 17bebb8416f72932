// A nest with a loop pragma is left as it is.
// RUN: %plain_clang -O3 -c %s -o %t.plain.o
// RUN: %clang -O3 -mllvm -polly -Rpass=polly -Rpass-missed=polly -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: cmp %t.plain.o %t.o
// CHECK: not optimized: a loop has a pragma

void f(long n, long m, double a[][256], double b[][256]) {
  for (long j = 0; j < m; j++)
#pragma clang loop unroll_count(2)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
