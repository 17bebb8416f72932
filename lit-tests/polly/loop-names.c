// A counter keeps its own name when another variable starts as a copy of it.
//
// RUN: %clang -O3 -g -mllvm -polly -Rpass=polly -c %s -o /dev/null 2>&1 | FileCheck %s

void columns(int n, double a[n][n], double *x) {
  // CHECK: :[[@LINE+1]]:3: remark: optimized loop nest: reordered to (j, i)
  for (int i = 0; i < n; i++) {
    int j = i;
    for (; j < n; j++)
      a[j][i] += x[i];
  }
}
