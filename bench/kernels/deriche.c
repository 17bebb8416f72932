// Deriche's smoothing: second-order recursive filters forwards and backwards, along rows and then columns.
#include "harness.h"

KERNEL void deriche(int n, int m, float alpha, float in[m][n], float F[m][n], float B[m][n], float out[m][n]) {
  float e = expf(-alpha), b1 = 2 * e, b2 = -e * e;
  float a0 = (1 - e) * (1 - e) / (1 + 2 * alpha * e - e * e);
  float a1 = a0 * e * (alpha - 1), a2 = a0 * e * (alpha + 1), a3 = a0 * b2;
  for (int i = 0; i < m; i++) {
    float x1 = 0, y1 = 0, y2 = 0;
    for (int j = 0; j < n; j++) {
      F[i][j] = a0 * in[i][j] + a1 * x1 + b1 * y1 + b2 * y2;
      x1 = in[i][j];
      y2 = y1, y1 = F[i][j];
    }
  }
  for (int i = 0; i < m; i++) {
    float x1 = 0, x2 = 0, y1 = 0, y2 = 0;
    for (int j = n - 1; j >= 0; j--) {
      B[i][j] = a2 * x1 + a3 * x2 + b1 * y1 + b2 * y2;
      x2 = x1, x1 = in[i][j];
      y2 = y1, y1 = B[i][j];
    }
  }
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) out[i][j] = F[i][j] + B[i][j];
  for (int j = 0; j < n; j++) {
    float x1 = 0, y1 = 0, y2 = 0;
    for (int i = 0; i < m; i++) {
      F[i][j] = a0 * out[i][j] + a1 * x1 + b1 * y1 + b2 * y2;
      x1 = out[i][j];
      y2 = y1, y1 = F[i][j];
    }
  }
  for (int j = 0; j < n; j++) {
    float x1 = 0, x2 = 0, y1 = 0, y2 = 0;
    for (int i = m - 1; i >= 0; i--) {
      B[i][j] = a2 * x1 + a3 * x2 + b1 * y1 + b2 * y2;
      x2 = x1, x1 = out[i][j];
      y2 = y1, y1 = B[i][j];
    }
  }
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) out[i][j] = F[i][j] + B[i][j];
}

int main(int argc, char **argv) {
  const Size sizes[] = {{64, 47, 1000}, {1920, 1081, 4}, {6001, 3456, 4}};
  Size size = choose(argc, argv, sizes);
  int n = size.n, m = size.m;
  void *in = floats(m * n), *F = floats(m * n), *B = floats(m * n), *out = floats(m * n);
  output(out, sizeof(float) * m * n);
  MEASURE(size, deriche(n, m, 0.25f, in, F, B, out));
}
