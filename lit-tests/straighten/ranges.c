// A range is split where a test, a clamp or a remainder of the counter changes, wherever that is.
// RUN: %same_output %s -O3 -march=native -Rpass=polly --straightened=fade,ring,clamped,padded,wrapping,falling 2>&1 | FileCheck %s
// RUN: %same_output %s -O2 -g --straightened=fade,ring
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-straighten=0 -Rpass=polly -c %s -o %t.o 2>&1 | not grep 'split its range'
// RUN: %clang -O3 -march=x86-64-v3 --target=x86_64-linux-gnu -DALONE -mllvm -polly -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR

// Only the source's loop needs masks.
// IR: define {{.*}} @fade
// IR: call <4 x double> @llvm.fma.v4f64
// CHECK-DAG: ranges.c:[[@LINE+2]]:{{.*}} split its range
__attribute__((noinline)) void fade(int n, int k, double *out, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    if (i < k) out[i] += a[i] * a[i];
    else out[i] -= b[i];
}

#ifndef ALONE
#include "../Inputs/data.h"

KERNEL void ring(int n, int length, int shift, double *out, const double *a) {
  for (int i = 0; i < n; i++) out[i] = a[(i + shift) % length] - a[i & (length - 1)];
}

KERNEL void clamped(int n, int reach, double *out, const double *a) {
  for (int i = 0; i < n; i++) out[i] = a[i - reach > 0 ? i - reach : 0] + a[i + reach < n - 1 ? i + reach : n - 1];
}

KERNEL void padded(int n, int step, int pad, int width, double *out, const double *a) {
  for (int i = 0; i < n; i++) out[i] = i * step - pad < 0 || i * step - pad >= width ? 0 : a[i * step - pad];
}

// The tested value wraps round several times.
KERNEL void wrapping(int n, unsigned step, unsigned limit, double *out, const double *a) {
  for (int i = 0; i < n; i++)
    if (i * step <= limit) out[i] = a[i];
}

// The last value and the counter are needed afterwards.
KERNEL double falling(long n, long hole, double *out, const double *a) {
  double last = 0;
  long i;
  for (i = n; i > 2; i -= 3) {
    last = a[i];
    if (i != hole) out[i] = last;
  }
  return last + i;
}

// A strict sum gains nothing, and a pragma speaks for its loop.
// CHECK-NOT: ranges.c:[[@LINE+3]]:{{.*}} split
KERNEL double summed(int n, int k, double *out, const double *a) {
  double sum = 0;
  for (int i = 0; i < n; i++) out[i] = sum += i < k ? a[i] : a[i + 1];
#pragma clang loop vectorize(disable)
  for (int i = 0; i < n; i++) out[i] += i < k ? a[i] : a[i + 1];
  return sum;
}

int main(void) {
  static volatile int counts[] = {0, 31, 32, 33, 200}, places[] = {-5, 0, 1, 17, 32, 64, 199, 200, 300};
  for (int c = 0; c < 5; c++)
    for (int p = 0; p < 9; p++) {
      int n = counts[c], k = places[p];
      fill(), fade(n, k, C[0], A[0], B[0]), fade(n, k, C[1] + 1, C[1], B[0]);
      if (k > 0) ring(n, k, 3, C[2], A[1]), ring(n, k, -7, C[3], A[1]), clamped(n, k, C[4], A[0]);
      padded(n, p - 3, k, 150, C[5], A[0]), wrapping(n, 30000001u * p, 20000000u * k, C[6], A[0]);
      printf("%a %a\n", falling(n, k, C[7], A[0]), summed(n, k, C[8], A[0])), show();
    }
}
#endif
