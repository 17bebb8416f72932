// An access stands in the way of each nest, until the advice is followed.
// RUN: %clang -O3 -g -mllvm -polly -Rpass-missed=polly -fno-caret-diagnostics -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ADVICE
// RUN: %clang -O3 -g -mllvm -polly -Rpass=polly -fno-caret-diagnostics -c %s -o %t.o -DFOLLOWED 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FOLLOWED
#include <string.h>
typedef double Row[1000];

volatile long visits;

void access_once(int n, Row *a) {
  long count = 0;
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      a[i][j] += 1;
#ifdef FOLLOWED
      count += a[i][j] > 2;
#else
      // ADVICE: :[[#@LINE+1]]:{{.*}} access to `visits` {{.*}}; work on a local variable, and access it once outside the nest
      visits += a[i][j] > 2;
#endif
    }
  visits += count;
}

void scatter_later(int n, const int *to, Row *a, Row *b, Row *c, Row *plain) {
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
#ifdef FOLLOWED
      plain[i][j] = sum;
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = plain[i][j];
#endif
      // ADVICE: :[[#@LINE+1]]:{{.*}} a store to `c` {{.*}} read from `to`{{.*}}; store to a plain array, and scatter that in a loop of its own
      c[to[i]][j] = sum;
    }
}

void use_memcpy(int n, long from, Row *a) {
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < n; j++) {
#ifdef FOLLOWED
    memcpy(a[j], a[j] + from, 16 * sizeof(double));
#else
    // ADVICE: :[[#@LINE+1]]:{{.*}} a `memmove` in `a` {{.*}}; use `memcpy` if it cannot
    memmove(a[j], a[j] + from, 16 * sizeof(double));
#endif
    for (int i = 0; i < n; i++) a[1000 + i][j] += 1;
  }
}

#ifdef FOLLOWED
#define RESTRICT restrict
#else
#define RESTRICT
#endif

void promise(int n, long *RESTRICT table, long (*RESTRICT a)[1000]) {
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < n; j++)
    // ADVICE: an indirect read may see what the loop stores to `a`; declare the pointers `restrict` if it cannot
    // ADVICE: an indirect read of `table` may see what the loop stores to `a`; declare the pointers `restrict` if it cannot
    for (int i = 0; i < n; i++) a[i][j] = table[a[i][j]];
}

void load_first(int n, const long *offset, const double *live, Row *a) {
#ifdef FOLLOWED
  const long first = *offset;
#define FIRST first
#else
#define FIRST *offset
#endif
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      // ADVICE: `offset` is not known to be readable {{.*}}; load it into a local variable before the nest
      if (live[j] > i) a[FIRST + i][j] += 1;
}

void same_loops(int steps, int n, int m, double *a, double *b) {
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < m; j++)
      for (int i = 1; i < n; i++) b[i * m + j] = a[(i - 1) * m + j] + a[i * m + j];
#ifdef FOLLOWED
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++) a[i * m + j] += b[i * m + j];
#else
    // ADVICE: :[[#@LINE+1]]:{{.*}} is walked by one flat index here, {{.*}}; use the same loops for both
    for (int k = 0; k < n * m; k++) a[k] += b[k];
#endif
  }
}
