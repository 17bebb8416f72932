// A nest that is modelled but left alone says so.
// RUN: %clang -O3 -mllvm -polly -Rpass=polly -Rpass-missed=polly -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: not optimized: no other order of these loops is expected to be faster

void f(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      a[i][j] += b[i][j];
}
