#include <stdio.h>

__attribute__((noinline)) void wave(long n, double a[restrict 64][64], double b[restrict 64][64]) {
  for (long i = 1; i < n; i++)
    for (long j = 0; j < 60; j++)
      a[i][j] = a[i - 1][j + 1] * 0.5 + b[i][j];
}

double a[64][64], b[64][64];

int main(int argc, char **argv) {
  for (int at = 0; at < 64 * 64; at++)
    b[at / 64][at % 64] = at % 11 * 0.3;
  wave(64 - argc, a, b);
  for (int at = 0; at < 64 * 64; at++)
    printf("%a\n", a[at / 64][at % 64]);
}
