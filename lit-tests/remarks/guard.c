// The analysis remark says what the guard tests.
// RUN: %clang -O3 -mllvm -polly -Rpass-analysis=polly -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: remark: the original loops run unless {{.*}}overlaps nothing else

void f(long n, long m, double a[][256], double b[][256]) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
