// C += A B in f32, on flat arrays.
#include "harness.h"

KERNEL void sgemm(int n, const float *A, const float *B, float *C) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) C[i * n + j] += A[i * n + k] * B[k * n + j];
}

int main(int argc, char **argv) {
  const Size sizes[] = {{31, 0, 2000}, {1008, 0, 1}, {2161, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  float *A = floats(n * n), *B = floats(n * n), *C = floats(n * n);
  output(C, sizeof *C * n * n);
  count_flops(size, 2.0 * n * n * n);
#ifdef OPENBLAS
  MEASURE(size, cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, A, n, B, n, 1, C, n));
#else
  MEASURE(size, sgemm(n, A, B, C));
#endif
}
