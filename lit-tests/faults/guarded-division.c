// A division that a test on data keeps from running raises nothing, though only scalars depend on it.
// RUN: %same_output %s -O3 -march=native --polly=-polly-process-unprofitable --optimized=norm | FileCheck %s
// CHECK: divide-by-zero 0 invalid 0
#include <fenv.h>
#include <math.h>
#include <stdio.h>

__attribute__((noinline)) double norm(int n, const double *x, double giant) {
  double big = 0, mid = 0, small = 0, big_max = 0, small_max = 0;
  for (int i = 0; i < n; i++) {
    double a = fabs(x[i]);
    if (a > 1e-20 && a < giant) mid += a * a;
    else if (a > 1e-20) {
      if (a > big_max) { double r = big_max / a; big = 1 + big * (r * r); big_max = a; }
      else { double r = a / big_max; big += r * r; }
    } else if (a > small_max) { double r = small_max / a; small = 1 + small * (r * r); small_max = a; }
    else if (a != 0) { double r = a / small_max; small += r * r; }
  }
  return big * big_max + mid + small * small_max;
}

int main(void) {
  static double x[1000];
  for (int i = 0; i < 1000; i++) x[i] = i % 7;
  feclearexcept(FE_ALL_EXCEPT);
  double result = norm(1000, x, 1e19);
  printf("%g divide-by-zero %d invalid %d\n", result, !!fetestexcept(FE_DIVBYZERO), !!fetestexcept(FE_INVALID));
}
