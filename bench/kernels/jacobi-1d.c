// Three-point averaging, two sweeps a step.
#include "harness.h"

KERNEL void jacobi_1d(int n, int steps, double A[n], double B[n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) B[i] = (A[i - 1] + A[i] + A[i + 1]) * (1.0 / 3);
    for (int i = 1; i < n - 1; i++) A[i] = (B[i - 1] + B[i] + B[i + 1]) * (1.0 / 3);
  }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{128, 20, 15000}, {400001, 400, 1}, {2097152, 760, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n, m = size.m;
  void *A = result(n), *B = result(n);
  MEASURE(size, jacobi_1d(n, m, A, B));
}
