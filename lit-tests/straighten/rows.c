// An unrolled body over rows without a gap becomes one loop over all cells, unless that would reorder accesses.
// RUN: %same_output %s -O3 -march=native -Rpass=polly --straightened=total,largest,move 2>&1 | FileCheck %s --implicit-check-not=rolled
// RUN: %same_output %s -O2 -g --straightened=total
#include "../Inputs/data.h"

KERNEL unsigned total(int n, unsigned a[][12], unsigned b[][12]) {
  unsigned sum = 7;
  // CHECK: rows.c:[[@LINE+1]]:{{.*}} rolled 12 copies
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 12; j++) sum += a[i][j] * b[i][j];
  return sum;
}

KERNEL int largest(int n, short a[][5]) {
  int most = -40000;
  // CHECK: rows.c:[[@LINE+1]]:{{.*}} rolled 5 copies
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 5; j++) most = a[i][j] > most ? a[i][j] : most;
  return most;
}

struct Point { double x, y, z; };
KERNEL void move(int n, double dt, struct Point *p, const double *v) {
  // CHECK: rows.c:[[@LINE+1]]:{{.*}} rolled 3 copies
  for (long i = 0; i < n; i++) p[i].x += dt * v[3 * i], p[i].y += dt * v[3 * i + 1], p[i].z += dt * v[3 * i + 2];
}

// Both cells are read before either is written.
KERNEL void ahead(int n, double *out, const double *a) {
  for (long i = 0; i < n; i++) {
    double x = a[2 * i], y = a[2 * i + 1];
    out[2 * i] = x + 1, out[2 * i + 1] = y + 1;
  }
}

KERNEL void unlike(int n, double *a, double *b) {
  for (long i = 0; i < n; i++) a[2 * i] *= 3, a[2 * i + 1] *= 5;
  for (long i = 0; i < n; i++) b[3 * i] *= 3, b[3 * i + 1] *= 3;
}

int main(void) {
  static volatile int counts[] = {0, 1, 2, 11, 75};
  for (int c = 0; c < 5; c++) {
    int n = counts[c];
    fill(), printf("%u %d\n", total(n, (void *)A, (void *)B), largest(n, (void *)A));
    move(n, 0.1, (void *)C, A[0]), move(n, 0.1, (void *)(C[1] + 1), C[1]), ahead(n, C[2] + 1, C[2]), unlike(n, C[3], C[4]);
    show();
  }
}
