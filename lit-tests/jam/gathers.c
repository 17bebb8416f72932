// Jammed copies read their rows by single loads, since gathers are slower. An indirect read may still be a gather.
// DEFINE: %{compile} = %clang --target=x86_64-linux-gnu -O3 -march=znver4 -mllvm -polly -mllvm -polly-lanes=never -Rpass=polly -S %s -o -
// RUN: %{compile} -DSIZE=n 2>&1 | FileCheck %s --implicit-check-not=vgather
// RUN: %{compile} -DSIZE=2001 2>&1 | FileCheck %s --implicit-check-not=vgather
// RUN: %{compile} -DSIZE=n -DINDIRECT -emit-llvm 2>&1 | FileCheck %s --implicit-check-not=prefer-no-gather

#ifdef INDIRECT
#define COLUMN(j) columns[j]
#else
#define COLUMN(j) j
#endif

// CHECK: {{unrolled and jammed|register blocks}}
// CHECK: product.polly
void product(long n, const double *restrict a, const double *restrict x, const int *columns, double *restrict y) {
  for (long i = 0; i < SIZE; i++)
    for (long j = 0; j < SIZE; j++)
      y[i] += a[i * SIZE + j] * x[COLUMN(j)];
}
