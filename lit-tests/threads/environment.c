// Workers compute in the caller's floating-point environment, hand their flags back, and keep nothing.
// DEFINE: %{nest} = %clang -O2 -c %S/Inputs/divide.c -mllvm -polly -mllvm -polly-parallel-force \
// DEFINE:   -mllvm -polly-num-threads=2 -mllvm -polly-scheduling=static
// RUN: %{nest} -o %t.gnu.o
// RUN: %plain_clang %s %t.gnu.o -lgomp -lm -o %t && %t | FileCheck %s --check-prefixes=CHECK,TRAPS
// RUN: %{nest} -mllvm -polly-omp-backend=LLVM -o %t.llvm.o
// RUN: %plain_clang %s %t.llvm.o -fopenmp=libomp -lm -o %t
// RUN: env KMP_INHERIT_FP_CONTROL=false %t | FileCheck %s --check-prefixes=CHECK,TRAPS
// RUN: %{nest} --target=aarch64-linux-gnu -o %t.arm.o
// RUN: %plain_clang --target=aarch64-linux-gnu -fuse-ld=lld %s %t.arm.o -lgomp -lm -o %t
// RUN: qemu-aarch64 -L /usr/aarch64-linux-gnu %t | FileCheck %s

// None of this needs libm.
// RUN: llvm-nm -u %t.gnu.o %t.llvm.o %t.arm.o | FileCheck %s --check-prefix=SYMBOLS --implicit-check-not=' fe'
// SYMBOLS: GOMP_parallel

// Other processors get no threads.
// RUN: %{nest} --target=powerpc64le-linux-gnu -o %t.o && llvm-nm %t.o | not grep GOMP
#define _GNU_SOURCE
#include <fenv.h>
#include <float.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { N = 64, M = 16 };
static double a[N][M], b[N][M];
static _Thread_local int is_caller;
static int worker_calls, has_long_overflow;

void divide(long, long, double (*)[M], double (*)[M]);
void GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);

double probe(double x) {
  static volatile long double huge = LDBL_MAX, result;
  if (!is_caller && ++worker_calls && has_long_overflow) result = huge * huge;
  return x;
}

// Only the last cell, which is the worker's, is not 1 / 1.
static void run(const char *name, double dividend, double divisor) {
  for (int i = 0; i < N * M; i++) a[i / M][i % M] = b[i / M][i % M] = 1;
  a[N - 1][M - 1] = dividend, b[N - 1][M - 1] = divisor, worker_calls = 0;
  divide(N, M, a, b);
  int flags = fetestexcept(FE_ALL_EXCEPT);
  printf("%s: %d calls, %a,%s%s%s%s.\n", name, worker_calls, a[N - 1][M - 1], flags & FE_DIVBYZERO ? " zero" : "",
         flags & FE_INVALID ? " invalid" : "", flags & FE_OVERFLOW ? " overflow" : "", flags & FE_INEXACT ? " inexact" : "");
  feclearexcept(FE_ALL_EXCEPT);
}

static void give_worker_a_state(void *unused) {
  if (!is_caller) fesetround(FE_DOWNWARD), feclearexcept(FE_ALL_EXCEPT), feraiseexcept(FE_INVALID);
}

static void show_worker(void *unused) {
  if (!is_caller) printf("worker: %d %d\n", fegetround() == FE_DOWNWARD, fetestexcept(FE_ALL_EXCEPT) == FE_INVALID);
}

static void flush_to_zero(void) {
#ifdef __x86_64__
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 1 << 15);
#else
  __builtin_arm_wsr64("fpcr", __builtin_arm_rsr64("fpcr") | 1 << 24);
#endif
}

static void trapped(int signal) {
  printf("trap on the %s\n", is_caller ? "caller" : "worker");
  _exit(0);
}

int main(void) {
  is_caller = 1;
  setbuf(stdout, NULL);
  GOMP_parallel(give_worker_a_state, NULL, 2, 0);
  feclearexcept(FE_ALL_EXCEPT);
  // CHECK: exact: 512 calls, 0x1p-1,.
  run("exact", 1, 2);
  // CHECK-NEXT: pole: 512 calls, inf, zero.
  run("pole", 1, 0);
  // CHECK-NEXT: earlier flag: 512 calls, inf, zero invalid.
  feraiseexcept(FE_INVALID);
  run("earlier flag", 1, 0);
  // CHECK-NEXT: long double: 512 calls, 0x1p+0, overflow inexact.
  has_long_overflow = 1;
  run("long double", 1, 1);
  has_long_overflow = 0;
  // CHECK-NEXT: upward: 512 calls, 0x1.5555555555556p-2, inexact.
  fesetround(FE_UPWARD);
  run("upward", 1, 3);
  // CHECK-NEXT: flushed: 512 calls, 0x0p+0,
  flush_to_zero();
  run("flushed", DBL_MIN, 4);
  // CHECK-NEXT: worker: 1 1
  GOMP_parallel(show_worker, NULL, 2, 0);

  // Most AArch64 processors have no traps.
  if (feenableexcept(FE_DIVBYZERO) < 0) return 0;
  signal(SIGFPE, trapped);
  run("quiet", 1, 2);
  // TRAPS: still enabled: 1
  printf("still enabled: %d\n", fegetexcept() == FE_DIVBYZERO);
  // TRAPS-NEXT: trap on the worker
  run("loud", 1, 0);
}
