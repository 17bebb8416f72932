// Linear interpolation in a table, after a search by bisection.
#include "../kernels/harness.h"

KERNEL void interpolate(int n, const double *at, int knots, const double *xs, const double *ys, double *value) {
  for (int i = 0; i < n; i++) {
    int low = 0, high = knots - 1;
    while (high - low > 1) {
      int middle = (low + high) / 2;
      if (xs[middle] > at[i]) high = middle;
      else low = middle;
    }
    value[i] = ys[low] + (at[i] - xs[low]) / (xs[high] - xs[low]) * (ys[high] - ys[low]);
  }
}

int main(void) {
  volatile Size size = {50000, 500, 100};
  double *at = doubles(size.n), *xs = doubles(size.m), *ys = doubles(size.m), *value = result(size.n);
  for (int k = 0; k < size.m; k++) xs[k] = (k + 0.5 * xs[k]) / size.m;
  MEASURE(size, interpolate(size.n, at, size.m, xs, ys, value));
}
