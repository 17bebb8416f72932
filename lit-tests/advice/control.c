// The form of each nest's loops stands in the way, until the advice is followed.
// RUN: %clang -O3 -g -mllvm -polly -Rpass-missed=polly -fno-caret-diagnostics -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ADVICE
// RUN: %clang -O3 -g -mllvm -polly -Rpass=polly -fno-caret-diagnostics -c %s -o %t.o -DFOLLOWED 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FOLLOWED
typedef double Row[1000];

void plain_loop(int n, int skips, Row *a) {
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < n; j++) {
#ifdef FOLLOWED
    for (int i = 0; i < n; i++) a[i][j] += i % 2 == skips ? 1 : 2;
#else
    // ADVICE: control enters a loop in the middle {{.*}}; write it as a plain loop
    int i = 0;
    if (skips) goto second;
  first:
    if (i >= n) continue;
    a[i++][j] += 1;
  second:
    if (i >= n) continue;
    a[i++][j] += 2;
    goto first;
#endif
  }
}

void find_end_first(int n, const int *live, Row *a) {
#ifdef FOLLOWED
  int end = 0;
  while (live[end]) end++;
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < end; j++)
#else
  // ADVICE: :[[#@LINE+1]]:{{.*}} read from `live` at line [[#@LINE+1]]; find the last iteration in a loop of its own, before the nest
  for (int j = 0; live[j]; j++)
#endif
    for (int i = 0; i < n; i++) a[i][j] += 1;
}

_Noreturn void abort(void);

void check_apart(int n, Row *a) {
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      a[i][j] -= 1;
#ifdef FOLLOWED
    }
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
#endif
      // ADVICE: :[[#@LINE+1]]:{{.*}} a check in it {{.*}} the floating-point value of `a`; make that check in a loop of its own
      if (a[i][j] < 0) abort();
    }
}

#define TEN(f, k) f(k##0) f(k##1) f(k##2) f(k##3) f(k##4) f(k##5) f(k##6) f(k##7) f(k##8) f(k##9)
#define DECLARE(k) Row field##k[1000];
#define STEP(k) field##k[i][j] += field##k[i][j - 1] > 0;
TEN(DECLARE, 1) TEN(DECLARE, 2) TEN(DECLARE, 3) TEN(DECLARE, 4)

void split(int n) {
  // ADVICE: :[[#@LINE+2]]:{{.*}} it has more than {{.*}}; split the nest
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 1; j < n; j++)
    for (int i = 0; i < n; i++) {
      TEN(STEP, 1)
#ifdef FOLLOWED
    }
  for (int j = 1; j < n; j++)
    for (int i = 0; i < n; i++) {
#endif
      TEN(STEP, 2) TEN(STEP, 3) TEN(STEP, 4)
    }
}
