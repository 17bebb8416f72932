// Each check fails for some arguments, mostly at the edge of a type, and so stays.
// RUN: %same_output %s -O3
// RUN: %clang -O3 -mllvm -polly -S -emit-llvm %s -o - | FileCheck %s
// RUN: %clang -O0 -Xclang -disable-O0-optnone -S -emit-llvm %s -o - | %opt -passes=polly-value-opt -S | FileCheck %s

#include <limits.h>
#include <stdio.h>
#define KERNEL __attribute__((noinline))
KERNEL void failed(int line, long at) { printf("%d: %ld\n", line, at); }
volatile long sink;

// CHECK-LABEL: @odd_length(
// CHECK: call void @failed
KERNEL void odd_length(int n) {
  for (int i = 0; i < (n + 1) / 2; i++)
    if (2 * i + 1 >= n) failed(__LINE__, i);
}

// CHECK-LABEL: @last_unsigned(
// CHECK: call void @failed
KERNEL void last_unsigned(unsigned from, unsigned n) {
  for (unsigned i = from; i < n; i++)
    if (i + 2 < i) failed(__LINE__, i); else sink = i;
}

// CHECK-LABEL: @narrow_subscript(
// CHECK: call void @failed
KERNEL void narrow_subscript(int n) {
  if (n > 129) return;
  for (int i = 0; i < n; i++)
    if ((signed char)i < 0) failed(__LINE__, i); else sink = i;
}

// CHECK-LABEL: @wrapping_bound(
// CHECK: call void @failed
KERNEL void wrapping_bound(unsigned n) {
  for (unsigned i = 0; i < 4 && i < n - 1; i++)
    if (i >= n) failed(__LINE__, i); else sink = i;
}

// CHECK-LABEL: @many_turns(
// CHECK: call void @failed
KERNEL void many_turns(unsigned char n) {
  for (unsigned char i = 0; i != n; i += 7)
    if (i > n) failed(__LINE__, i); else sink = i;
}

int main(void) {
  for (int n = 0; n < 4; n++) {
    odd_length(n);
    last_unsigned(UINT_MAX - 5, UINT_MAX - n);
    narrow_subscript(127 + n);
    wrapping_bound(n);
    many_turns(250 + n);
  }
}
