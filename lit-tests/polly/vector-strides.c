// A stride that a caller passes for a vector is nearly always 1, and the source's loops get a version for that.
// RUN: %same_output %s -O3 -Rpass=polly -Rpass-missed=polly --optimized=transposed 2>&1 | FileCheck %s
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-only-func=transposed -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR

#include "../Inputs/data.h"

// IR-LABEL: define {{.*}}@transposed.polly(
// IR:       icmp eq i64 %{{.*}}, 1
// IR:       store <2 x double>
// CHECK: :[[@LINE+2]]:{{.*}}optimized loop nest{{.*}}reordered
KERNEL void transposed(long n, const double *a, const double *x, long incx, double *y, long incy) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      y[i * incy] += a[j * n + i] * x[j * incx];
}

// With strides of 1 these loops are in the best order already.
// CHECK: :[[@LINE+2]]:{{.*}}no other order of these loops is expected to be faster
KERNEL void rank_two(long n, double *a, const double *x, long incx, const double *y, long incy) {
  for (long i = 0; i < n; i++)
    for (long j = i; j < n; j++)
      a[i * n + j] += x[i * incx] * y[j * incy] + y[i * incy] * x[j * incx];
}

int main(void) {
  for (long stride = -2; stride <= 3; stride++) {
    fill();
    transposed(200, *A, *B + 1000, stride, *C + 1000, stride);
    transposed(200, *A, *B + 1000, 1, *C + 1000, stride);
    rank_two(200, *C, *A + 1000, stride, *B + 1000, 1);
    show();
  }
}
