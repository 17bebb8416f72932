// Nothing is printed unless remarks are asked for.
// RUN: %clang -O3 -mllvm -polly -c %s -o %t.o 2>&1 | count 0

void f(long n, long m, double a[][256], double b[][256]) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
