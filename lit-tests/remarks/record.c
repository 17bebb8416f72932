// Remarks reach the optimization record.
// RUN: %clang -O3 -mllvm -polly -foptimization-record-file=%t.yaml -foptimization-record-passes=polly -c %s -o %t.o
// RUN: FileCheck %s < %t.yaml
// CHECK: --- !Passed
// CHECK-NEXT: Pass: polly
// CHECK-NEXT: Name: Optimized
// CHECK: Function: f

void f(long n, long m, double a[][256], double b[][256]) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
