// A loop without a model is shared among threads if no two of its iterations meet, however far apart.
// RUN: env OMP_NUM_THREADS=3 %same_output %s -O3 -march=native -lgomp -Rpass=polly --polly='-polly-parallel -polly-lanes=always' --threaded=roots,shifted --optimized=roots.polly 2>&1 | FileCheck %s --implicit-check-not='on threads'
// RUN: env OMP_NUM_THREADS=64 %same_output %s -O2 -g -lgomp --polly='-polly-parallel -polly-lanes=always' --threaded=roots
#include "../Inputs/data.h"

#define ROOT(x) ({ double e = 2 + (x), r = e; while (r * r - e > 1e-9) r = (r + e / r) / 2; r; })

KERNEL double roots(int n, double *out, const double *in) {
  double last = 0;
  // CHECK: lanes.c:[[@LINE+1]]:{{.*}} runs its iterations on threads
  for (int i = 0; i < n; i++) out[i] = last = ROOT(in[i]);
  return last;
}

KERNEL void shifted(long n, long by, double *a) {
  // CHECK: lanes.c:[[@LINE+1]]:{{.*}} runs its iterations on threads
  for (long i = 0; i < n; i++) a[i + by] = ROOT(a[i]) - 1;
}

// Lanes never reach this far, but threads would.
KERNEL void distant(long n, double *a) {
  for (long i = 0; i < n; i++) a[i + 1000] = ROOT(a[i]) - 1;
}

KERNEL void ahead(long n, double *a) {
  for (long i = 0; i < n; i++) a[i] = ROOT(a[i + 1]) - 1;
}

int main(void) {
  int n = N * 230;
  fill(), printf("%a %a %a\n", roots(n, B[0], A[0]), roots(n, C[9], C[0]), roots(N, A[0], B[0])), show();
  fill(), shifted(n, n, A[0]), shifted(n, 5000, B[0]), show();
  fill(), distant(n, A[0]), ahead(n, B[0]), show();
}
