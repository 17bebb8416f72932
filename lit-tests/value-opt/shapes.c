// Checks that cannot fail, in loops of many shapes.
// RUN: %clang -O3 -mllvm -polly -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not='call void @gone'
// CHECK: define

#include <stddef.h>
_Noreturn void gone(void);
void use(long);
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define AT(i, n) (use((i) < 0 || (i) >= (n) ? (gone(), 0) : (i)))

void triangular(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = j; k <= i; k++)
        AT(i - k + j, n);
}

void tiled(int n) {
  for (int t = 0; t < (n + 31) / 32; t++)
    for (int i = 32 * t; i < MIN(n, 32 * t + 32); i++)
      AT(n - 1 - i, n);
}

void tiled_at_run_time(long n, long size) {
  if (size > 0)
    for (long t = 0; t < n; t += size)
      for (long i = t; i < MIN(n, t + size); i++)
        AT(i, n);
}

void skewed(int steps, int n) {
  for (int t = 0; t < steps; t++)
    for (int x = 2 * t + 1; x < 2 * t + n - 1; x++) {
      AT(x - 2 * t - 1, n);
      AT(x - 2 * t + 1, n);
    }
}

void strided(size_t n) {
  for (size_t i = 0; i < n / 3; i++)
    if (3 * i + 2 >= n) gone(); else use(i);
}

void reversed(size_t n) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = i; j-- > 0;)
      if (i - j - 1 >= n) gone(); else use(j);
}

void packed(int n) {
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++)
      AT((i + j) / 2, n - 1);
}

void parity(int n) {
  for (int i = 0; i < n; i++)
    for (int j = i % 2; j < n; j += 2)
      if ((i + j) % 2) gone(); else use(j);
}

void pointers(int *a, int n) {
  for (int *low = a, *high = a + n - 1; low < high; low++, high--)
    if (2 * (low - a) >= n) gone(); else use(*low);
}

void after_the_loop(int n) {
  int i = 0;
  for (; 3 * i + 2 < n; i += 2) use(i);
  if (n > 0 && i > n + 1) gone();
}

void until_data(int n, int *a) {
  for (int i = 0; i < n / 2 && a[i]; i++)
    AT(n - 2 * i - 2, n);
}
