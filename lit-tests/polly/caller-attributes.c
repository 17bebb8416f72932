// A function that now allocates loses the effects that LLVM inferred, and so do its callers.
// RUN: %plain_clang -O3 -S -emit-llvm %s -o - | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: %clang -O3 -mllvm -polly -S -emit-llvm %s -o - | FileCheck %s --check-prefixes=CHECK,POLLY
// CHECK: define {{.*}} @f({{.*}} #[[F:[0-9]+]] {
// CHECK: define {{.*}} @caller({{.*}} #[[CALLER:[0-9]+]] {
// PLAIN: attributes #[[CALLER]] = { nofree {{.*}}memory(argmem
// POLLY: attributes #[[F]] =
// POLLY-NOT: {{nofree|nosync|memory\(}}
// POLLY-SAME: }
// POLLY: attributes #[[CALLER]] =
// POLLY-NOT: {{nofree|nosync|memory\(}}
// POLLY-SAME: }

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
