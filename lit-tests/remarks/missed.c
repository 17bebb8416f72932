// A reason points to the offending line, and says what to change.
// RUN: %clang -O3 -mllvm -polly -Rpass=polly -Rpass-missed=polly -c %s -o %t.o 2>&1 | FileCheck %s

void touch(void);

void f(long n, long m, double a[][256], double b[][256]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      a[i][j] += b[i][j];
      // CHECK: .c:[[@LINE+1]]:{{[0-9]+}}: remark: loop nest at line {{.*}} it calls `touch`{{.*}}; move that out of the loop
      touch();
    }
}
