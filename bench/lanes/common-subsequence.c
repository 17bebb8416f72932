// The longest common subsequence of two texts, in one row that is overwritten as it is read.
#include "../kernels/harness.h"

KERNEL int common(const char *a, int n, const char *b, int m, int *row) {
  for (int j = 0; j <= m; j++) row[j] = 0;
  for (int i = 0; i < n; i++) {
    int corner = row[0];
    for (int j = 1; j <= m; j++) {
      int above = row[j];
      row[j] = a[i] == b[j - 1] ? corner + 1 : above > row[j - 1] ? above : row[j - 1];
      corner = above;
    }
  }
  return row[m];
}

int main(void) {
  volatile Size size = {3000, 3500, 8};
  char *a = allocate(size.n), *b = allocate(size.m);
  for (int i = 0; i < size.n; i++) a[i] = "ACGT"[(int)(4 * unit())];
  for (int j = 0; j < size.m; j++) b[j] = "ACGT"[(int)(4 * unit())];
  int *row = ints(size.m + 1, 1);
  output(row, sizeof *row * (size.m + 1));
  MEASURE(size, common(a, size.n, b, size.m, row));
}
