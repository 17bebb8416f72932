// Tiles that depend on each other run by diagonals, with the same bits for any team and either runtime.
// RUN: env OMP_NUM_THREADS=2 %same_output %s -O3 -lgomp -Rpass=polly --polly='-polly-parallel -polly-lanes=never' --threaded=jacobi 2>&1 | FileCheck %s
// RUN: %plain_clang -O3 %s -o %t.plain && %t.plain > %t.expected
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-parallel -mllvm -polly-lanes=never %s -lgomp -o %t.gnu
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-parallel -mllvm -polly-omp-backend=LLVM -mllvm -polly-lanes=never -mllvm -polly-trace %s -fopenmp -o %t.llvm
// RUN: env OMP_NUM_THREADS=1 %t.gnu | diff - %t.expected
// RUN: env OMP_NUM_THREADS=2 %t.gnu | diff - %t.expected
// RUN: env OMP_NUM_THREADS=3 %t.gnu | diff - %t.expected
// RUN: env OMP_NUM_THREADS=7 %t.gnu | diff - %t.expected
// RUN: env OMP_NUM_THREADS=64 %t.gnu | diff - %t.expected
// RUN: env OMP_NUM_THREADS=7 %t.llvm 2> %t.trace | diff - %t.expected
// RUN: grep 'threaded jacobi' %t.trace && grep 'threaded seidel' %t.trace && grep 'threaded table' %t.trace
//
// RUN: %clang -O2 -fsanitize=thread -mllvm -polly -mllvm -polly-parallel -mllvm -polly-lanes=never %s -fopenmp -o %t.watched
// RUN: env OMP_NUM_THREADS=3 TSAN_OPTIONS=ignore_noninstrumented_modules=1 setarch -R %t.watched | diff - %t.expected
//
// With one thread, or one core, the serial version runs.
// RUN: env OMP_NUM_THREADS=1 %t.llvm 2>&1 | FileCheck %s --check-prefix=ALONE --implicit-check-not=threaded
// RUN: taskset -c 0 %t.llvm 2>&1 | FileCheck %s --check-prefix=ALONE --implicit-check-not=threaded
// ALONE: optimized jacobi
#include "../Inputs/data.h"
#include <stdlib.h>

#define INSIDE for (long i = 1; i < n - 1; i++) for (long j = 1; j < n - 1; j++)
#define AROUND(a) (a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1] + a[i * n + j + 1])

KERNEL void jacobi(int steps, long n, double *a, double *b) {
  // CHECK-DAG: wavefronts.c:[[@LINE+1]]:{{.*}} its tiles run as a wavefront
  for (int t = 0; t < steps; t++) {
    INSIDE b[i * n + j] = 0.25 * AROUND(a);
    INSIDE a[i * n + j] = 0.25 * AROUND(b);
  }
}

KERNEL void seidel(int steps, long n, double *a) {
  // CHECK-DAG: wavefronts.c:[[@LINE+1]]:{{.*}} its tiles run as a wavefront
  for (int t = 0; t < steps; t++) INSIDE a[i * n + j] = (AROUND(a) + a[(i - 1) * n + j + 1]) / 5.01;
}

KERNEL void table(long n, double *a) {
  // CHECK-DAG: wavefronts.c:[[@LINE+1]]:{{.*}} its tiles run as a wavefront
  INSIDE a[i * n + j] = (a[(i - 1) * n + j] + a[i * n + j - 1]) / (2 + a[i * n + j] * a[i * n + j]);
}

int main(void) {
  static volatile int side = 2050, steps = 5;
  long n = side;
  double *a = malloc(2 * n * n * sizeof *a), *b = a + n * n;
  for (long i = 0; i < 2 * n * n; i++) a[i] = i * 7 % 101;
  jacobi(steps, n, a, b), jacobi(8 * steps, n / 3, a, b), seidel(steps, n, a), table(n, b);
  show_bytes(a, 2 * n * n * sizeof *a);
}
