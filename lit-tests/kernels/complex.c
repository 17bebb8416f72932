// The real and the imaginary part of a product share an operand, and still get a kernel each.
// RUN: %same_output %s -O3 -march=native -ffp-contract=off -Rpass=polly --optimized=scaled 2>&1 | FileCheck %s

#include "../Inputs/matrices.h"

// CHECK: :[[@LINE+2]]:{{.*}}packed matrix kernel
ROUTINE(scaled, double, double) {
  FOR(i, 0, n) FOR(k, 0, p) {
    const double *x = a + 2 * (i * p + k);
    double re = 0.7 * x[0] - 0.3 * x[1], im = 0.7 * x[1] + 0.3 * x[0];
    FOR(j, 0, m) {
      const double *y = b + 2 * (k * m + j);
      double *z = c + 2 * (i * m + j), y0 = y[0], y1 = y[1];
      z[0] += re * y0 - im * y1;
      z[1] += re * y1 + im * y0;
    }
  }
}

int main(void) { RUN(scaled, F64, F64, .copies = 2); }
