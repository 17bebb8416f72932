// A hint on an inner loop does not keep the nest around it from being optimized, and is still met.
// RUN: %clang -O3 -mllvm -polly -Rpass=polly -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:

// CHECK: optimized loop nest: reordered
// CHECK: loop unrolled

void f(long n, long m, double a[][256], double b[][256]) {
  for (long j = 0; j < m; j++)
#pragma clang loop unroll_count(2)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
