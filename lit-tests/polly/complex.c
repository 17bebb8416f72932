// Complex products and quotients call the compiler's run-time library, which is no obstacle. Infinities and NaNs take
// the products' slow path.
// RUN: %same_output %s -O3 -Rpass=polly --optimized=product,scale 2>&1 | FileCheck %s

#include <complex.h>
#include <math.h>
#include <stdio.h>

#undef CMPLX
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))

enum { N = 600, DEPTH = 300 };
double complex a[N][N], b[N][N], c[N][N];

__attribute__((noinline)) void product(int n, int p, double complex (*c)[N], double complex (*a)[N], double complex (*b)[N]) {
  // CHECK: :[[@LINE+1]]:3: remark: optimized loop nest: {{.*}}reordered
  for (int i = 0; i < p; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < p; k++)
        c[i][j] += a[i][k] * b[k][j];
}

__attribute__((noinline)) void scale(int n, double complex (*c)[N], double complex (*a)[N], double complex (*b)[N]) {
  // CHECK: :[[@LINE+1]]:3: remark: optimized loop nest: {{.*}}reordered
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      c[i][j] = c[i][j] / a[i][j] + b[i][j];
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a[i][j] = CMPLX(i * 0.37 - j, 1 + j % 7), b[i][j] = CMPLX(1.0 / (1 + i + j), i % 5);
  a[3][4] = CMPLX(INFINITY, NAN);
  volatile int n = N, p = DEPTH;
  product(n, p, c, a, b);
  scale(n, c, a, b);
  for (int i = 0; i < N; i += 3) {
    double complex sum = 0;
    int infinite = 0;
    for (int j = 0; j < N; j++)
      if (isfinite(creal(c[i][j])) && isfinite(cimag(c[i][j])))
        sum += c[i][j];
      else
        infinite += isinf(creal(c[i][j])) || isinf(cimag(c[i][j]));
    printf("%a %a %d\n", creal(sum), cimag(sum), infinite);
  }
}
