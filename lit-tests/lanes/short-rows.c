// Rows of a likely length get versions, and a profile says which length and which nests matter.
// RUN: %same_output %s -O3 -march=native -Rpass=polly --polly=-polly-trace 2>&1 | FileCheck %s --implicit-check-not='versions for'
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-trace %s -o %t && %t 2>&1 | grep -c 'polly: specialized scale' | grep -x 3
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-specialize=0 -Rpass=polly -c %s -o %t.o 2>&1 | not grep 'versions for'
//
// RUN: %plain_clang -O2 -DPROFILED -fprofile-generate %s -o %t.counting && env LLVM_PROFILE_FILE=%t.raw %t.counting > /dev/null
// RUN: llvm-profdata merge %t.raw -o %t.data
// RUN: %same_output %s -O3 -DPROFILED -fprofile-use=%t.data -Rpass=polly 2>&1 | FileCheck %s --check-prefix=PROFILE
#include "../Inputs/data.h"

// CHECK: short-rows.c:[[@LINE+3]]:{{.*}} versions for rows of length 2, 3, 4
// PROFILE-DAG: short-rows.c:[[@LINE+2]]:{{.*}} versions for rows of length 5
KERNEL void scale(int pixels, int channels, double *image, const double *gain) {
  for (int p = 0; p < pixels; p++)
    for (int c = 0; c < channels; c++) image[p * channels + c] = image[p * channels + c] * gain[c] + 0.1;
}

// PROFILE-DAG: short-rows.c:[[@LINE+3]]:{{.*}} the profile shows that it hardly runs
KERNEL void square(int n, int rarely, double *a, const double *b) {
  if (rarely)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) a[i * n + j] += b[i * n + j];
  for (int i = 0; i < 100 * n; i++) a[i] += 1;
}

int main(void) {
  fill();
#ifdef PROFILED
  for (int round = 0; round < 50; round++) scale(N, N - 126, A[0], B[0]), square(N, N == 0, C[0], B[0]);
#else
  for (volatile int channels = 1; channels < 7; channels++) scale(N, channels, A[0], B[0]), scale(N - 128, channels, A[9], A[9]);
#endif
  show();
}
