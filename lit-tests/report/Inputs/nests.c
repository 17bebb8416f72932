// Stored with nests.opt.yaml, which refers to its lines: do not edit.
void record(double);

void recurrence(int n, int m, double a[n][m]) {
  for (int j = 1; j < m; j++)
    for (int i = 2; i < n; i++)
      a[i][j] = a[i - 2][j - 1] * 0.5;
}

void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

void transpose(int n, double to[n][n], double from[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[i][j] = from[j][i];
}

void logged(int n, double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[j][i] += 1; // </code><script>document.title = "run"</script> &amp; <img src=x>
      record(a[j][i]);
    }
}

void scale(int n, double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] *= 2;
}
