// Each loop goes on from the count that the one before has left, so none may go while another's form needs it.
// RUN: %same_output %s -O2 -fno-vectorize -Rpass=polly-value-opt 2>&1 | FileCheck %s
// CHECK: chained.c:{{.*}} closed form
#include "../Inputs/data.h"

KERNEL int count(int from, int to) {
  int total = 0;
  for (int round = 0; round < 3; round++)
    for (int j = from; j < to; j++) total++;
  return total;
}

KERNEL void counts(int n, int to, const int *from, double *out) {
  for (int i = 0; i < n; i++) {
    int total = 0;
    for (int round = 0; round < 3; round++) {
      for (int j = from[i]; j < to; j++) {
        if (i % 3 == 1) break;
        total++;
      }
      out[i] += 0;
    }
    out[i] = total;
  }
}

int main(void) {
  int from[4] = {0, 1, 5, 9};
  double out[4] = {0};
  counts(4, 7, from, out);
  printf("%d %g %g %g %g\n", count(2, 7), out[0], out[1], out[2], out[3]);
}
