// LLVM vectorizes the new innermost loop, which it could not do to the source.
// RUN: %clang -O3 -mllvm -polly --target=x86_64-linux-gnu -mavx2 -Rpass=loop-vectorize -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s
// RUN: %plain_clang -O3 --target=x86_64-linux-gnu -mavx2 -Rpass=loop-vectorize -c %s -o %t.o 2>&1 | count 0
// CHECK: remark: vectorized loop

void f(int n, double c[][256], double a[][256], double b[][256]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}
