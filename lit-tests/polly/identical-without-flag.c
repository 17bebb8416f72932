// Loading the plugin without -polly changes nothing.
// RUN: %plain_clang -O3 -c %s -o %t.plain.o
// RUN: %clang -O3 -c %s -o %t.o
// RUN: cmp %t.plain.o %t.o

void f(long n, long m, double a[][256], double b[][256]) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
