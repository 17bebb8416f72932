// -polly-detect-keep-going reports every reason, each at its own line.
// RUN: %clang -O3 -mllvm -polly -Rpass=polly -Rpass-missed=polly -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=atomic
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-detect-keep-going -Rpass=polly -Rpass-missed=polly -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,ALL

void touch(void);
volatile int progress;

void f(long n, long m, double a[][256], double b[][256]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      // CHECK: .c:[[@LINE+1]]:{{[0-9]+}}: remark: {{.*}} it calls `touch`
      touch();
      // ALL: .c:[[@LINE+1]]:{{[0-9]+}}: remark: {{.*}} volatile or atomic
      progress = i;
      a[i][j] += b[i][j];
    }
}
