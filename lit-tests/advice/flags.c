// A flag stands in the way of each nest, until the advice is followed.
// DEFINE: %{compile} = %clang -O3 -g --target=x86_64-linux-gnu -mavx2 -mllvm -polly -Rpass=polly -Rpass-missed=polly \
// DEFINE:   -fno-caret-diagnostics -c %s -o %t.o
typedef double Row[1000];
double exp(double), sqrt(double);

// RUN: %{compile} -DCOLUMNS -Os 2>&1 | FileCheck %s --check-prefix=SMALL-ADVICE
// RUN: %{compile} -DCOLUMNS -O2 2>&1 | FileCheck %s --check-prefix=OPTIMIZED
// SMALL-ADVICE: the function is compiled for small code; compile it with -O2 or -O3
// RUN: %{compile} -DCOLUMNS -mllvm -polly-function-computeout=10 2>&1 | FileCheck %s --check-prefix=BUDGET-ADVICE
// RUN: %{compile} -DCOLUMNS -mllvm -polly-function-computeout=1000000 2>&1 | FileCheck %s --check-prefix=OPTIMIZED
// BUDGET-ADVICE: budget for this function ran out; raise -polly-function-computeout, or split the function
#ifdef COLUMNS
void columns(int n, Row *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] += 1;
}
#endif

// RUN: %{compile} -DBOUND -mllvm -polly-invariant-load-hoisting=false 2>&1 | FileCheck %s --check-prefix=HOIST-ADVICE
// RUN: %{compile} -DBOUND 2>&1 | FileCheck %s --check-prefix=OPTIMIZED
// HOIST-ADVICE: `n` is loaded inside the loop and -polly-invariant-load-hoisting is off; leave that option on
#ifdef BOUND
void bound(const int *n, int (*a)[1000]) {
  for (int j = 0; j < *n; j++)
    for (int i = 0; i < *n; i++) a[i][j] += 1;
}
#endif

// RUN: %{compile} -DHELPER='__attribute__((noinline))' 2>&1 | FileCheck %s --check-prefix=INLINE-ADVICE
// RUN: %{compile} -DHELPER='__attribute__((always_inline))' 2>&1 | FileCheck %s --check-prefix=OPTIMIZED
// INLINE-ADVICE: it calls `relax`, {{.*}}; declare it `always_inline`
#ifdef HELPER
HELPER void relax(double *cell) { *cell = *cell * 0.5 + 1; }
void helper(int n, Row *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) relax(&a[i][j]);
}
#endif

// RUN: %{compile} -DERRNO 2>&1 | FileCheck %s --check-prefix=ERRNO-ADVICE
// RUN: %{compile} -DERRNO -fno-math-errno 2>&1 | FileCheck %s --check-prefix=OPTIMIZED
// ERRNO-ADVICE: a math function may set `errno`, and a read of `table` may see that; compile with -fno-math-errno
#ifdef ERRNO
void lookup(int n, const int *table, const long *at, Row *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] += exp(j) * table[at[j]];
}
#endif

// RUN: %{compile} -DSUM 2>&1 | FileCheck %s --check-prefix=SUM-ADVICE
// RUN: %{compile} -DSUM -fassociative-math -fno-signed-zeros 2>&1 | FileCheck %s --check-prefix=VECTORIZED
// SUM-ADVICE: the terms of `total` {{.*}}; if other rounding is acceptable, compile with -fassociative-math -fno-signed-zeros
#ifdef SUM
double dot(int n, const double *x, const double *y) {
  double total = 0;
  for (int i = 0; i < n; i++) total += x[i] * y[i];
  return total;
}
#endif

// RUN: %{compile} -DMATH 2>&1 | FileCheck %s --check-prefix=MATH-ADVICE
// RUN: %{compile} -DMATH -fno-math-errno 2>&1 | FileCheck %s --check-prefix=MATH-ADVICE
// RUN: %{compile} -DMATH -fno-math-errno -fveclib=libmvec 2>&1 | FileCheck %s --check-prefix=VECTORIZED
// RUN: llvm-nm %t.o | grep _ZGV
// MATH-ADVICE: it calls `exp`, {{.*}}; if other rounding is acceptable, compile with -fno-math-errno -fveclib=libmvec
#ifdef MATH
void grow(int n, double *x) {
  for (int i = 0; i < n; i++) x[i] = exp(x[i]);
}
#endif

// OPTIMIZED: optimized loop nest
// VECTORIZED: {{optimized loop nest|it is good as it is, since LLVM can vectorize it}}
