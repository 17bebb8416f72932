// -polly runs the pass on a function that it changed, and on no other.
// RUN: %clang --target=riscv64-linux-gnu -O2 -mllvm -polly -mllvm -polly-process-unprofitable \
// RUN:   -Rpass=polly-address-opt -S %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not=remark:

#define COLUMN(c, s) (c[s] + c[2 * s] + c[3 * s] + c[4 * s] + c[5 * s] + c[6 * s] + c[7 * s])

// CHECK: generated.c:[[@LINE+1]]:{{.*}} remark: rewrote address arithmetic
double with_nest(long n, long s, double *restrict a, double *restrict b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[j * n + i] += b[j * n + i];
  return COLUMN(b, s);
}

double without_nest(long s, double *b) { return COLUMN(b, s); }
