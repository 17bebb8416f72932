// A threaded nest. `probe` is in another file, where it notes which thread calls it.
double probe(double) __attribute__((const));

void divide(long n, long m, double a[restrict][m], double b[restrict][m]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) a[i][j] = probe(a[i][j]) / b[i][j];
}
