// A loop that gains without being reordered counts as optimized too.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %polly_rs report -- %plain_clang -O2 -g --target=x86_64-linux-gnu -march=x86-64-v3 -c %s | FileCheck %s

// CHECK: lanes.c:[[@LINE+2]]:3: optimized in roots
void roots(int n, float *restrict out, const float *restrict a) {
  for (int i = 0; i < n; i++) {
    float x = a[i];
    while (x * x - a[i] > 1e-3f) x = (x + a[i] / x) / 2;
    out[i] = x;
  }
}
