// C = A B as a template, with a scalar accumulator.
#include "harness.h"

template <class T> KERNEL void gemm(size_t n, const T *A, const T *B, T *C) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++) {
      T sum = 0;
      for (size_t k = 0; k < n; k++) sum += A[i * n + k] * B[k * n + j];
      C[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  const Size sizes[] = {{33, 0, 2000}, {1001, 0, 1}, {2150, 0, 1}};
  Size size = choose(argc, argv, sizes);
  int n = size.n;
  auto *A = static_cast<double *>(doubles(n * n)), *B = static_cast<double *>(doubles(n * n));
  auto *C = static_cast<double *>(result(n * n));
  count_flops(size, 2.0 * n * n * n);
#ifdef OPENBLAS
  MEASURE(size, cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, A, n, B, n, 0, C, n));
#else
  MEASURE(size, gemm(n, A, B, C));
#endif
}
