// Rates of a reaction by Arrhenius's law, and a few implicit steps with them.
#include "../kernels/harness.h"

KERNEL void react(int n, int steps, const double *heat, double *fuel) {
  for (int i = 0; i < n; i++) {
    double rate = 3 * exp(-1 / (0.5 + heat[i])), y = fuel[i];
    for (int s = 0; s < steps; s++) y = y / (1 + 0.01 * rate * y);
    fuel[i] = y + 1e-3 * log(1 + y);
  }
}

int main(void) {
  volatile Size size = {20000, 16, 120};
  double *heat = doubles(size.n), *fuel = result(size.n);
  MEASURE(size, react(size.n, size.m, heat, fuel));
}
