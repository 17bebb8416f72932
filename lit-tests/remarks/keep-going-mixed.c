// -polly-detect-keep-going reports a bad subscript next to a bad call.
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-detect-keep-going -Rpass=polly -Rpass-missed=polly -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s
// CHECK-DAG: it calls `touch`
// CHECK-DAG: the address of a store to an array is not a linear function

void touch(void);

void f(long n, long m, double a[][256], double b[][256]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      touch();
      a[i][(long)b[i][j]] += 1;
    }
}
