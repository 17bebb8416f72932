// Threaded loops give the same bits with each runtime, kind of scheduling and size of team.
// FLAGS: -g -fno-math-errno -ffp-contract=off
// POLLY: -polly-parallel-force -polly-process-unprofitable
// RUN: env OMP_NUM_THREADS=5 %same_output %s -lgomp -Rpass=polly --optimized=rows,columns,local,last 2>&1 | FileCheck %s
// RUN: %same_output %s -lgomp --polly='-polly-num-threads=1 -polly-scheduling=static'
// RUN: %same_output %s -lgomp --polly='-polly-num-threads=2 -polly-scheduling=dynamic -polly-scheduling-chunksize=3'
// RUN: %same_output %s -lgomp --polly='-polly-num-threads=5 -polly-scheduling=guided'
// DEFINE: %{llvm} = %same_output %s -fopenmp=libomp --polly=-polly-omp-backend=LLVM
// RUN: env OMP_NUM_THREADS=5 %{llvm}
// RUN: %{llvm} --polly='-polly-num-threads=2 -polly-scheduling=static'
// RUN: %{llvm} --polly='-polly-num-threads=5 -polly-scheduling=static -polly-scheduling-chunksize=7'
// RUN: %{llvm} --polly='-polly-num-threads=1 -polly-scheduling=dynamic'
// RUN: %{llvm} --polly='-polly-num-threads=5 -polly-scheduling=guided'
// RUN: %clang -O2 -mllvm -polly -mllvm -polly-parallel-force -mllvm -polly-process-unprofitable -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=PRIVATE
#include <errno.h>
#include <fenv.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
enum { N = 1100, M = 70 };
static double A[N][M], B[N][M], C[M][M];
_Thread_local double T[N][M];

KERNEL void rows(int n, int m, double a[][M], double b[][M]) {
  // CHECK: meaning.c:[[@LINE+1]]:{{.*}} on threads
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < m; j++) a[i][j] = sum += b[i][j] / 3;
  }
}

// The sums become a buffer, of which each thread needs a copy.
// PRIVATE-LABEL: define {{.*}} @columns(
// PRIVATE: call {{.*}} @polly_rs.max_threads
KERNEL void columns(int n, int m, double a[restrict][M], double b[restrict][M], double c[restrict][M]) {
  // CHECK: meaning.c:[[@LINE+1]]:{{.*}} on threads
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < m; k++) sum += b[i][k] * c[k][j];
      a[i][j] = a[i][j] / 7 + sum;
    }
}

KERNEL void local(int n, int m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) T[i][j] += A[i][j];
}

KERNEL double last(int n, int m, double a[][M]) {
  double seen = -1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) seen = a[i][j] /= 3;
  return seen;
}

static KERNEL void show(const void *array) {
  unsigned hash = 0;
  for (unsigned i = 0; i < sizeof A; i++) hash = hash * 31 + ((const volatile unsigned char *)array)[i];
  printf("%08x ", hash);
}

int main(void) {
  static volatile int sizes[][2] = {{0, 3}, {1, 1}, {2, 9}, {67, 33}, {N, M}, {N - 1, M - 1}};
  for (volatile int i = 0; i < N * M; i++) B[i / M][i % M] = C[i / M % M][i % M] = 1.0 / (1 + i % 97);
  for (int s = 0; s < 6; s++) {
    int n = sizes[s][0], m = sizes[s][1];
    // The workers exist by now, so they cannot inherit the mode.
    if (s == 5) fesetround(FE_UPWARD);
    *(volatile int *)&errno = 42;
    rows(n, m, A, B);
    columns(n, m, A, B, C);
    local(n, m);
    double seen = last(n, m, A);
    printf("%d %a ", *(volatile int *)&errno, seen);
    show(A), show(T), puts("");
  }
}
