// Freestanding code gets no buffer from the heap, where hosted code does.
// RUN: %clang -O3 -mllvm -polly --target=x86_64-linux-gnu -mavx2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %clang -O3 -mllvm -polly --target=x86_64-linux-gnu -mavx2 -ffreestanding -c %s -o %t.o
// RUN: llvm-nm --undefined-only %t.o | count 0
// CHECK: @malloc

void f(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = c[i][j] * 3 + sum;
    }
}
