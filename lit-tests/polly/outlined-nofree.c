// The outlined function calls `free`, so it must not be `nofree`.
// RUN: %clang -O3 -mllvm -polly -S -emit-llvm %s -o - | FileCheck %s
// CHECK: define internal {{.*}} @f.polly({{.*}} #[[F:[0-9]+]] {
// CHECK: @polly_rs.release
// CHECK: attributes #[[F]] =
// CHECK-NOT: nofree
// CHECK-SAME: }

__attribute__((noinline)) void f(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = c[i][j] * 3 + sum;
    }
}

void caller(int n, void *c, void *a, void *b) {
  f(n, c, a, b);
}
