// The greatest value of each window of some images, and its place.
#include "../kernels/harness.h"

KERNEL void pool(int maps, int side, int window, const float *in, float *out, int *places) {
  int small = side / 2;
  for (int k = 0; k < maps; k++)
    for (int y = 0; y < small - 1; y++)
      for (int x = 0; x < small - 1; x++) {
        float best = -INFINITY;
        int place = -1;
        for (int dy = 0; dy < window; dy++)
          for (int dx = 0; dx < window; dx++) {
            int at = (k * side + 2 * y + dy) * side + 2 * x + dx;
            if (in[at] > best) best = in[at], place = at;
          }
        out[(k * small + y) * small + x] = best;
        places[(k * small + y) * small + x] = place;
      }
}

int main(void) {
  volatile Size size = {16, 162, 120};
  int cells = size.n * size.m * size.m, *places = ints(cells / 4, 1);
  float *in = floats(cells), *out = floats(cells / 4);
  output(out, cells), output(places, cells);
  MEASURE(size, pool(size.n, size.m, size.n / 5, in, out, places));
}
