// Convolutions, filters, tensor contractions and strict matrix-vector products get register blocks too.
// RUN: %same_output %s -Rpass=polly --polly=-polly-process-unprofitable \
// RUN:   --optimized=fir,causal,filter,convolution,padded,strided,contraction,matrix_vector 2>&1 | FileCheck %s
// RUN: %same_output %s -O3 -g -march=native --expect-optimized-path
// RUN: %clang --target=x86_64-linux-gnu -O3 -march=haswell -mllvm -polly -mllvm -polly-only-func=padded -DNO_MAIN \
// RUN:   -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR --implicit-check-not=@malloc

#ifdef NO_MAIN
#define ROUTINE(name, Result, Operand) void name(long n, long m, long p, Result *c, const Operand *a, const Operand *b)
#define FOR(i, from, to) for (long i = (from); i < (to); i++)
#else
#include "../Inputs/matrices.h"
#endif

// CHECK: :[[@LINE+2]]:{{.*}}register blocks of 24 cells
ROUTINE(fir, float, float) {
  FOR(i, 0, n * m < p * m - p ? n * m : p * m - p) FOR(k, 0, n ? p : 0)
    c[i] += a[k] * b[i + k];
}

// CHECK: :[[@LINE+2]]:{{.*}}register blocks
ROUTINE(causal, double, double) {
  if (n && p) FOR(i, 0, m) FOR(k, 0, (p < i + 1 ? p : i + 1))
    c[i] += a[k] * b[i - k];
}

// CHECK: :[[@LINE+2]]:{{.*}}register blocks
ROUTINE(filter, float, float) {
  if (p >= 9 && p >= n + 2) FOR(y, 0, n) FOR(x, 0, m - 4) {
    float sum = 0;
    FOR(v, 0, p - n) FOR(u, 0, 2 + p % 4) sum += a[v + u] * b[(y + v) * m + x + u];
    c[y * m + x] = sum;
  }
}

// CHECK: :[[@LINE+3]]:{{.*}}register blocks of 6 x 8 cells
ROUTINE(convolution, float, float) {
  long taps = p / 4;
  FOR(filter, 0, n) FOR(x, 0, m - taps + 1) FOR(channel, 0, 4 * (taps > 0) - p % 2) FOR(k, 0, taps)
    c[filter * m + x] += a[filter * p + channel * taps + k] * b[channel * m + x + k];
}

// Lanes sit out the taps that fall in the padding.
// IR: call <8 x float> @llvm.masked.load
// CHECK: :[[@LINE+3]]:{{.*}}register blocks of 6 x 8 cells
ROUTINE(padded, float, float) {
  long taps = p / 4, channels = 3 + p % 2, pad = p / 8;
  FOR(filter, 0, n) FOR(x, 0, m) FOR(channel, 0, channels) FOR(k, 0, taps)
    if (x + k - pad >= 0 && x + k - pad < m)
      c[filter * m + x] += a[filter * p + channel * taps + k] * b[channel * m + x + k - pad];
}

// CHECK: :[[@LINE+3]]:{{.*}}register blocks of 6 x 4 cells
ROUTINE(strided, double, double) {
  long taps = p / 4, channels = 3 + p % 2, width = m / 2;
  FOR(filter, 0, n) FOR(x, 0, width) FOR(channel, 0, channels) FOR(k, 0, taps)
    if (2 * x + k >= 1 && 2 * x + k - 1 < m)
      c[filter * m + x] += a[filter * p + channel * taps + k] * b[channel * m + 2 * x + k - 1];
}

// CHECK: :[[@LINE+3]]:{{.*}}matrix kernel
ROUTINE(contraction, double, double) {
  long half = p / 2, outer = 2 - p % 2;
  FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, outer) FOR(l, 0, half)
    c[i * m + j] += a[(k * n + i) * half + l] * b[(l * 2 + k) * m + j];
}

// CHECK: :[[@LINE+2]]:{{.*}}register blocks of 8 cells
ROUTINE(matrix_vector, float, float) {
  if (m) FOR(i, 0, n) FOR(k, 0, p)
    c[i] += a[i * p + k] * b[k];
}

#ifndef NO_MAIN
int main(void) {
  RUN(fir, F32, F32);
  RUN(causal, F64, F64);
  RUN(filter, F32, F32);
  RUN(convolution, F32, F32);
  RUN(padded, F32, F32);
  RUN(strided, F64, F64);
  RUN(contraction, F64, F64);
  RUN(matrix_vector, F32, F32);
}
#endif
