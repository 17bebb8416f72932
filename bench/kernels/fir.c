// A FIR filter in f32, with m taps.
#include "harness.h"

KERNEL void fir(int n, int taps, const float *x, const float *h, float *y) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++) sum += h[k] * x[i + taps - 1 - k];
    y[i] = sum;
  }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{250, 15, 10000}, {100003, 127, 20}, {4000037, 255, 2}};
  Size size = choose(argc, argv, sizes);
  int n = size.n, taps = size.m;
  float *x = floats(n + taps - 1), *h = floats(taps), *y = floats(n);
  output(y, sizeof *y * n);
  count_flops(size, 2.0 * n * taps);
  MEASURE(size, fir(n, taps, x, h, y));
}
