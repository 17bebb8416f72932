// Tension and total energy of springs, whose ends come from a table.
#include "../kernels/harness.h"

KERNEL float stretch(int springs, const int *from, const int *to, const float *x, const float *y, float *tension) {
  float energy = 0;
  for (int s = 0; s < springs; s++) {
    float dx = x[to[s]] - x[from[s]], dy = y[to[s]] - y[from[s]];
    float length = sqrtf(dx * dx + dy * dy + 0.01f);
    tension[s] = (length - 0.3f) / length + 0.1f / (length * length);
    energy += tension[s] * length;
  }
  return energy;
}

int main(void) {
  volatile Size size = {20000, 0, 2500};
  int *from = ints(size.n, 1), *to = ints(size.n, 1);
  for (int s = 0; s < size.n; s++) from[s] = s, to[s] = s % 200 == 199 ? s - 199 : s + 1;
  float *x = floats(size.n), *y = floats(size.n), *tension = floats(size.n + 1);
  output(tension, sizeof *tension * (size.n + 1));
  MEASURE(size, tension[size.n] = stretch(size.n, from, to, x, y, tension));
}
