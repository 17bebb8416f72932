// What was done is reported at the nest's line.
// RUN: %clang -O3 -mllvm -polly -Rpass=polly -Rpass-missed=polly -c %s -o %t.o 2>&1 | FileCheck %s

void f(long n, long m, double a[][256], double b[][256]) {
  // CHECK: .c:[[@LINE+1]]:{{[0-9]+}}: remark: optimized loop nest: {{.*}}reordered
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
