// The flux between cells of shallow water, with a branch for each kind of wave.
#include "../kernels/harness.h"

KERNEL void fluxes(int n, const double *h, const double *q, double *mass, double *momentum, int *shocks) {
  const double g = 9.81;
  for (int i = 0; i < n - 1; i++) {
    if (h[i] < 0.05 || h[i + 1] < 0.05) continue;
    double ul = q[i] / h[i], ur = q[i + 1] / h[i + 1];
    double low = ul - sqrt(g * h[i]), high = ur + sqrt(g * h[i + 1]);
    double left = q[i] * ul + 0.5 * g * h[i] * h[i], right = q[i + 1] * ur + 0.5 * g * h[i + 1] * h[i + 1];
    if (low >= 0) {
      mass[i] = q[i], momentum[i] = left;
      shocks[i]++;
    } else {
      mass[i] = (high * q[i] - low * q[i + 1] + low * high * (h[i + 1] - h[i])) / (high - low);
      momentum[i] = (high * left - low * right + low * high * (q[i + 1] - q[i])) / (high - low);
    }
  }
}

int main(void) {
  volatile Size size = {30000, 0, 600};
  double *h = doubles(size.n), *q = doubles(size.n), *mass = result(size.n), *momentum = result(size.n);
  int *shocks = ints(size.n, 3);
  output(shocks, sizeof *shocks * size.n);
  MEASURE(size, fluxes(size.n, h, q, mass, momentum, shocks));
}
