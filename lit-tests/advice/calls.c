// A call stands in the way of each nest, until the advice is followed.
// RUN: %clang -O3 -g -mllvm -polly -Rpass-missed=polly -fno-caret-diagnostics -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ADVICE
// RUN: %clang -O3 -g -mllvm -polly -Rpass=polly -fno-caret-diagnostics -c %s -o %t.o -DFOLLOWED 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FOLLOWED
#include <stdio.h>
#include <stdlib.h>
typedef double Row[1000];

#ifdef FOLLOWED
__attribute__((const))
#endif
double weight(double);

void declare_const(int n, Row *a) {
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < n; j++)
    // ADVICE: :[[#@LINE+1]]:{{.*}} it calls `weight`, {{.*}}; if it only computes a result from its arguments, declare it `__attribute__((const))`
    for (int i = 0; i < n; i++) a[i][j] += weight(j);
}

void bump(double *cell);
#ifdef FOLLOWED
void bump(double *cell) { *cell += 1; }
#endif

void define(int n, Row *a) {
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < n; j++)
    // ADVICE: :[[#@LINE+1]]:{{.*}} it calls `bump`, {{.*}}; define it in this file, so that it can be inlined
    for (int i = 0; i < n; i++) bump(&a[i][j]);
}

void move_out(int n, Row *a) {
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < n; i++) a[i][j] += 1;
#ifdef FOLLOWED
  }
  for (int j = 0; j < n; j++) {
#endif
    // ADVICE: :[[#@LINE+1]]:{{.*}} it calls `printf`, {{.*}}; move that out of the loop
    printf("%d\n", j);
  }
}

void allocate_before(int n, Row *a) {
#ifdef FOLLOWED
  double *t = malloc(n * sizeof *t);
#endif
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < n; j++) {
#ifndef FOLLOWED
    // ADVICE: :[[#@LINE+1]]:{{.*}} it calls `malloc`, {{.*}}; allocate before the nest
    double *t = malloc(n * sizeof *t);
#endif
    for (int i = 0; i < n; i++) t[i] = a[i][j] * 2;
    for (int i = 1; i < n; i++) a[i][j] = t[i] - t[i - 1];
#ifdef FOLLOWED
  }
  {
#endif
    free(t);
  }
}

void declare_before(int n, Row *a) {
#ifdef FOLLOWED
  double t[n];
#endif
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < n; j++) {
#ifndef FOLLOWED
    // ADVICE: :[[#@LINE+1]]:{{.*}} an array of variable size on the stack; declare the array before the nest
    double t[n];
#endif
    for (int i = 0; i < n; i++) t[i] = a[i][j] * 2;
    for (int i = 1; i < n; i++) a[i][j] = t[i] - t[i - 1];
  }
}

static double square(double x) { return x * x; }
double (*chosen)(double) = square;

void call_by_name(int n, Row *a) {
  // FOLLOWED: :[[#@LINE+1]]:{{.*}} optimized loop nest
  for (int j = 0; j < n; j++)
#ifdef FOLLOWED
    for (int i = 0; i < n; i++) a[i][j] = square(a[i][j]);
#else
    // ADVICE: :[[#@LINE+1]]:{{.*}} through a pointer; call the function by its name
    for (int i = 0; i < n; i++) a[i][j] = chosen(a[i][j]);
#endif
}
