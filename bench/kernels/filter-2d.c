// A direct filter of an image in f32, with a window of m by m that is known only at run time.
#include "harness.h"

KERNEL void filter(int n, int m, const float *in, const float *window, float *out) {
  int width = n + m - 1;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int v = 0; v < m; v++)
        for (int u = 0; u < m; u++) sum += in[(y + v) * width + x + u] * window[v * m + u];
      out[y * n + x] = sum;
    }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{30, 3, 4000}, {1001, 7, 4}, {3001, 11, 2}};
  Size size = choose(argc, argv, sizes);
  int n = size.n, m = size.m;
  float *in = floats((n + m - 1) * (n + m - 1)), *window = floats(m * m), *out = floats(n * n);
  output(out, sizeof *out * n * n);
  count_flops(size, 2.0 * n * n * m * m);
  MEASURE(size, filter(n, m, in, window, out));
}
