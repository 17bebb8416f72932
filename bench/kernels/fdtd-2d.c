// Yee's scheme for a transverse electric field, driven along one edge.
#include "harness.h"

KERNEL void fdtd_2d(int n, int steps, double source[steps], double Ex[n][n], double Ey[n][n], double Hz[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < n; j++) Ey[0][j] = source[t];
    for (int i = 1; i < n; i++)
      for (int j = 0; j < n; j++) Ey[i][j] -= 0.6 * (Hz[i][j] - Hz[i - 1][j]);
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n; j++) Ex[i][j] += 0.6 * (Hz[i][j] - Hz[i][j - 1]);
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < n - 1; j++) Hz[i][j] += 0.6 * (Ex[i][j + 1] - Ex[i][j] - Ey[i + 1][j] + Ey[i][j]);
  }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{31, 10, 3000}, {1024, 60, 1}, {2001, 160, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n, m = size.m;
  void *source = doubles(m), *Ex = result(n * n), *Ey = result(n * n), *Hz = result(n * n);
  MEASURE(size, fdtd_2d(n, m, source, Ex, Ey, Hz));
}
