// A clamped three-point filter with a ramp that depends on the column.
// FLAGS: -march=x86-64-v3
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static inline int clamp(int v, int lo, int hi) { return v < lo ? lo : v > hi ? hi : v; }
__attribute__((noinline)) void filter(int h, int w, const float *in, float *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = in[y * w + clamp(x - 4, 0, w - 1)] + in[y * w + x] + in[y * w + clamp(x + 4, 0, w - 1)];
      out[y * w + x] = (x + 0.5f) * 0.3f + sum;
    }
}
int main(void) {
  int h = 1000, w = 1000;
  float *in = malloc(h * w * 4), *out = malloc(h * w * 4);
  for (int i = 0; i < h * w; i++) in[i] = (i % 1013 - 500) * 0.0013f;
  filter(h, w, in, out);
  unsigned long s = 0;
  for (int i = 0; i < h * w; i++) { unsigned u; memcpy(&u, out + i, 4); s = s * 31 + u; }
  printf("%lx\n", s);
}

// RUN: %same_output %s -O3 --optimized=filter
