// Targets with 32-bit pointers are declined.
// RUN: %clang -O3 -mllvm -polly --target=i686-linux-gnu -Rpass=polly -Rpass-missed=polly -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s
// CHECK: only targets with 64-bit pointers

void f(long n, long m, double a[][256], double b[][256]) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
