// Clamped ends are peeled, and the interior vectorizes. Narrow images are all border.
// RUN: %clang -O3 -mllvm -polly -Rpass='polly|loop-vectorize' -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %same_output %s -O3 --optimized=f
// RUN: %same_output %s -O3 --optimized=f --polly=-polly-process-unprofitable
#include <stdio.h>

static int clamp(int v, int last) { return v < 0 ? 0 : v > last ? last : v; }

__attribute__((noinline)) void f(int h, int w, const unsigned char *in, unsigned char *out) {
  // CHECK: borders.c:[[@LINE+1]]:{{.*}} optimized loop nest
  for (int y = 0; y < h; y++)
    // CHECK: borders.c:[[@LINE+1]]:{{.*}} vectorized loop
    for (int x = 0; x < w; x++)
      out[y * w + x] = in[y * w + clamp(x - 2, w - 1)] + 3 * in[clamp(y + 1, h - 1) * w + clamp(x + 2, w - 1)];
}

unsigned char in[200 * 200], out[200 * 200];

int main(void) {
  static const int sizes[] = {0, 1, 2, 3, 4, 5, 6, 37, 200};
  for (int i = 0; i < 200 * 200; i++) in[i] = i * i % 251;
  for (int s = 0; s < 81; s++) {
    f(sizes[s / 9], sizes[s % 9], in, out);
    unsigned sum = 0;
    for (int i = 0; i < 200 * 200; i++) sum = sum * 31 + out[i];
    printf("%u\n", sum);
  }
}
