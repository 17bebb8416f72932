// Code without SIMD gets no vectors, no library calls and little stack.
// RUN: %clang -O3 -mllvm -polly --target=x86_64-linux-gnu -ffreestanding -mgeneral-regs-only -mno-red-zone \
// RUN:   -Wframe-larger-than=512 -Werror -S %s -o - | FileCheck %s --implicit-check-not=xmm --implicit-check-not=call
// CHECK: f:

void f(int n, int c[n][n], int a[n][n], int b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = c[i][j] * 3 + sum;
    }
}
