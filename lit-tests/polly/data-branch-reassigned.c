// One arm assigns the variable that the test reads. The other arm must not make the test again.
// RUN: %same_output %s -O3 --polly=-polly-process-unprofitable --optimized=nrm2 | FileCheck %s
// CHECK: {{^}}13{{$}}

#include <math.h>
#include <stdio.h>
__attribute__((noinline)) double nrm2(int n, const double *x, int inc) {
  double scale = 0, ssq = 1;
  int ix = 0;
  if (n <= 0 || inc <= 0) return 0;
  if (n == 1) return fabs(x[0]);
  for (int i = 0; i < n; i++) {
    double v = x[ix];
    if (v != 0) {
      double a = fabs(v);
      if (scale < a) { ssq = 1 + ssq * (scale / a) * (scale / a); scale = a; }
      else ssq += (a / scale) * (a / scale);
    }
    ix += inc;
  }
  return scale * sqrt(ssq);
}
int main(int c, char **v) { double x[] = {3, 4, 12}; printf("%g\n", nrm2(c + 2, x, c)); }
