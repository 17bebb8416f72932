// Nests that are rejected or not worth changing compile to the same bytes.
// RUN: %plain_clang -O3 -c %s -o %t.plain.o
// RUN: %clang -O3 -mllvm -polly -Rpass=polly -Rpass-missed=polly -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="optimized loop nest"
// RUN: cmp %t.plain.o %t.o
// CHECK-COUNT-2: not optimized

void touch(double *);

void rejected(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      touch(&a[i][j]);
}

void already_fast(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      a[i][j] += b[i][j];
}
