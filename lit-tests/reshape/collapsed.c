// A collapsed loop becomes a nest again, whichever part of its iterations a thread or a call is given.
// RUN: env OMP_NUM_THREADS=1 %same_output %s -O3 -fopenmp -Rpass=polly --optimized=product 2>&1 | FileCheck %s
// RUN: env OMP_NUM_THREADS=3 %same_output %s -O3 -march=native -fopenmp --optimized=product
// RUN: env OMP_NUM_THREADS=7 %same_output %s -O2 -g -fopenmp
// CHECK-DAG: collapsed.c:{{.*}} turned a loop that divides its counter into rows and columns
// CHECK-DAG: collapsed.c:{{.*}} matrix kernel
#include "../Inputs/data.h"

KERNEL void product(long from, long to, long n, const double *a, const double *b, double *c) {
  for (long v = from; v < to; v++) {
    double sum = 0;
    for (long k = 0; k < n; k++) sum += a[v / n * n + k] * b[k * n + v % n];
    c[v] = sum;
  }
}

// The sum and the last index are carried through all three parts.
KERNEL double summed(int from, int to, int width, int *last) {
  double sum = 0;
  int v = from;
  do sum = 0.5 * sum + A[0][(v / width) & 127] * (v % width);
  while (++v < to);
  *last = v;
  return sum;
}

KERNEL void volume(int x, int y, int z, const double *in, double *out) {
#pragma omp parallel for collapse(3)
  for (int i = 0; i < x; i++)
    for (int j = 1; j < y; j++)
      for (int k = 0; k < z; k++) out[(i * y + j) * z + k] += in[(i * y + j - 1) * z + k] * j;
}

KERNEL long counted(int n, int m) {
  long count = 0;
#pragma omp parallel for collapse(2) reduction(+ : count) schedule(dynamic, 300)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) count += A[i][j] > B[j][i];
  return count;
}

int main(void) {
  static volatile int ranges[][3] = {{0, 90, 9}, {4, 90, 9}, {0, 85, 9}, {4, 85, 9}, {3, 7, 9}, {5, 14, 9}, {9, 18, 9},
                                     {-20, 40, 9}, {0, 50, -7}, {7, 7, 9}, {0, 30, 1}, {2147483600, 2147483647, 10}};
  fill();
  for (unsigned i = 0; i < sizeof ranges / sizeof *ranges; i++) {
    int last;
    double sum = summed(ranges[i][0], ranges[i][1], ranges[i][2], &last);
    printf("%a %d\n", sum, last);
  }
  product(0, N * N, N, A[0], B[0], C[0]), show();
  product(17, N * N - 40, N, B[0], A[0], C[0]), show();
  volume(N / 20, M / 9, N, A[0], C[0]), volume(1, 2, 3, B[0], C[0]), show();
  printf("%ld\n", counted(N, M));
}
