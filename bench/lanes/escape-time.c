// The steps that each point of a plane takes to leave a disc.
#include "../kernels/harness.h"

KERNEL void escape(int width, int height, float left, float top, float step, int limit, int *steps) {
  for (int row = 0; row < height; row++)
    for (int column = 0; column < width; column++) {
      float cx = left + column * step, cy = top + row * step, x = 0, y = 0;
      int count;
      for (count = 0; count < limit; count++) {
        if (x * x + y * y > 4) break;
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
      }
      steps[row * width + column] = count;
    }
}

int main(void) {
  volatile Size size = {900, 600, 2};
  int *steps = ints(size.n * size.m, 1);
  output(steps, sizeof *steps * size.n * size.m);
  MEASURE(size, escape(size.n, size.m, -2, -1, 2.0f / size.m, 200, steps));
}
