// A budget that runs out gives a remark and the same bytes.
// RUN: %plain_clang -O3 -c %s -o %t.plain.o
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-dependences-computeout=10 -mllvm -polly-lanes=never -Rpass=polly -Rpass-missed=polly -c %s -o \
// RUN:   %t.o 2>&1 \
// RUN:   | FileCheck %s
// RUN: cmp %t.plain.o %t.o
// CHECK: not optimized: the compile-time budget for {{.*}} ran out

void f(long n, long m, double a[][256], double b[][256]) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
