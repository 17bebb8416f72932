// Debug information does not change the code.
// RUN: %clang -O3 -mllvm -polly -c %s -o %t.o
// RUN: %clang -O3 -mllvm -polly -g -c %s -o %t.g.o
// RUN: llvm-objcopy -O binary -j .text %t.o %t.text
// RUN: llvm-objcopy -O binary -j .text %t.g.o %t.g.text
// RUN: cmp %t.text %t.g.text

void f(int n, double c[][256], double a[][256], double b[][256]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = c[i][j] * 3 + sum;
    }
}
