// Each kind of loop that runs in lanes, chosen by its cost alone where the target has AVX2.
// DEFINE: %{all} = converge,recur,scratch,local,branchy,indexed,cells,summed,counted,first,least,whole,swapped,rolling
// RUN: %same_output %s -O3 --polly=-polly-lanes=always --optimized=%{all}
// RUN: %same_output %s -O3 -march=native -g --polly=-polly-lanes=always --optimized=%{all}
// RUN: %clang -O3 --target=x86_64-linux-gnu -march=x86-64-v3 -mllvm -polly -Rpass=polly -fno-caret-diagnostics -S -emit-llvm %s \
// RUN:   -o %t.ll 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR --implicit-check-not=llvm.masked.gather < %t.ll
#include "../Inputs/data.h"
#include <math.h>

static int near[ROW], counts[ROW];

// CHECK: kinds.c:[[@LINE+4]]:{{.*}} side by side in lanes; inner loops go on until every lane is done
// IR-DAG: define internal {{.*}} @converge.polly(
// IR-DAG: fdiv <{{[0-9]+}} x double>
KERNEL void converge(int n, const double *square, double *root) {
  for (int i = 0; i < n; i++) {
    double x = 1, step;
    do step = (x * x - 2 - square[i]) / (2 * x), x -= step;
    while (fabs(step) > 1e-12);
    root[i] = x;
  }
}

// CHECK: kinds.c:[[@LINE+5]]:{{.*}} side by side in lanes; rows are transposed [
// IR-DAG: define internal {{.*}} @recur.polly(
// IR-DAG: shufflevector
// IR-DAG: @llvm.prefetch
KERNEL void recur(int n, int m, double *rows) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++) rows[i * ROW + j] /= 2 + sqrt(fabs(rows[i * ROW + j - 1]));
}

// CHECK: kinds.c:[[@LINE+2]]:{{.*}} each lane has its own scratch space
KERNEL void scratch(int n, int m, double *rows, double *work) {
  for (int i = 0; i < n; i++) {
    work[0] = 1;
    for (int j = 1; j < m; j++) work[j] = 1 / (3 + rows[i * ROW + j] * work[j - 1]);
    for (int j = m - 2; j >= 0; j--) rows[i * ROW + j] = rows[i * ROW + j + 1] / (2 + work[j]);
  }
}

// CHECK: kinds.c:[[@LINE+2]]:{{.*}} each lane has its own scratch space
KERNEL void local(int n, int degree, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double terms[24] = {0};
    for (int k = 0; k < degree; k++) terms[k + 1] = (terms[k] * x[i] + 1) / (k + 2 + x[i]);
    y[i] = terms[degree] + terms[degree / 2] + terms[23];
  }
}

// CHECK: kinds.c:[[@LINE+4]]:{{.*}} side by side in lanes
// IR-DAG: call {{.*}} @llvm.sqrt.v
// IR-DAG: call {{.*}} @llvm.masked.store
KERNEL void branchy(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    if (x[i] > 0) y[i] = sqrt(x[i]) / (1 + x[i]);
}

// CHECK: kinds.c:[[@LINE+2]]:{{.*}} indirect reads are tested as they are made
KERNEL void indexed(int n, const int *next, const double *x, double *slope, double *ratio) {
  for (int i = 0; i < n; i++) {
    slope[i] = x[i] * x[i];
    double d = x[next[i]] - x[i];
    ratio[i] = d * d / (1 + slope[i]) / (3 + d);
  }
}

// CHECK: kinds.c:[[@LINE+2]]:{{.*}} rows are transposed
KERNEL void cells(int n, float (*cell)[6]) {
  for (int i = 0; i < n; i++) {
    float *c = cell[i], size = 1 + sqrtf(3 + c[3] + c[4] * c[5]);
    c[0] += c[3] / size, c[1] += c[4] / size, c[2] -= c[5] / (size + 1);
  }
}

// CHECK: kinds.c:[[@LINE+3]]:{{.*}} what depends on earlier iterations runs in their order
KERNEL double summed(int n, const double *x) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += 1 / sqrt(2 + x[i]) + 1 / (3 + x[i]);
  return sum;
}

// CHECK: kinds.c:[[@LINE+3]]:{{.*}} inner loops go on until every lane is done
KERNEL int counted(int n, const double *x) {
  int steps = 0;
  for (int i = 0; i < n; i++)
    for (double y = x[i]; y < 50; y = y * y * 0.5 + 0.6) steps++;
  return steps;
}

// CHECK: kinds.c:[[@LINE+2]]:{{.*}} groups that find nothing are skipped
KERNEL int first(int n, const double *x, double limit) {
  for (int i = 0; i < n; i++)
    if (x[i] > limit) return i;
  return -1;
}

// CHECK: kinds.c:[[@LINE+4]]:{{.*}} groups that find nothing are skipped
KERNEL int least(int n, const double *x) {
  int at = -1;
  double best = 2;
  for (int i = 0; i < n; i++)
    if (x[i] <= best) best = x[i], at = i;
  return at;
}

// CHECK: kinds.c:[[@LINE+2]]:{{.*}} as a wavefront
KERNEL void whole(int n, int m, int ld, double *d) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) d[i * ld + j] = sqrt(fabs(d[i * ld + j - 1] + d[(i - 1) * ld + j + 1]));
}

// CHECK: kinds.c:[[@LINE+2]]:{{.*}} as a wavefront
KERNEL double swapped(int n, int m, const double *a, const double *b, double *old, double *new) {
  for (int i = 0; i < n; i++) {
    new[0] = i;
    for (int j = 1; j < m; j++) new[j] = fabs(a[i] - b[j]) + fmin(fmin(old[j], old[j - 1]), new[j - 1]);
    double *other = old;
    old = new, new = other;
  }
  return old[m - 1];
}

// CHECK: kinds.c:[[@LINE+2]]:{{.*}} as a wavefront
KERNEL void rolling(int n, int m, const int *a, int *row) {
  for (int i = 0; i < n; i++) {
    int corner = row[0];
    row[0] = i;
    for (int j = 1; j < m; j++) {
      int above = row[j], gap = 1 + (above < row[j - 1] ? above : row[j - 1]), change = corner + (a[i] % 7 != a[j] % 5);
      row[j] = gap < change ? gap : change, corner = above;
    }
  }
}

HELPER void run(int n, int m) {
  float six[ROW][6];
  fill();
  for (int i = 0; i < ROW; i++) near[i] = i == 40 ? 3 : (i + 1) % n, counts[i] = i;
  for (int i = 0; i < 6 * ROW; i++) six[i / 6][i % 6] = A[i % 6][i / 6];
  converge(n, A[0], A[1]), recur(n, m, B[0]), scratch(n, m, C[0], A[2]), local(n, m % 20, A[3], A[4]);
  branchy(n, A[5], A[6]), indexed(n, near, A[7], A[8], A[9]), cells(n, six), rolling(n, m, near, counts);
  // Ties go to the last, and a NaN is never the least.
  A[20][200] = A[20][9] = A[21][77] = -1, A[22][5] = NAN;
  printf("%a %d %d %d %d\n", summed(n, A[10]), counted(n, A[11]), first(n * m, A[20], 0.9995), first(n * m, A[20], 2),
         least(n * m, A[20]));
  printf("%a\n", swapped(n, m, A[12], A[13], A[14], A[15]));
  whole(n, m, ROW, B[0]), show(), show_bytes(six, sizeof six), show_bytes(counts, sizeof counts);
}

int main(void) { run(N, M), run(64, 3), run(1, 1), run(32, 200); }
