// A store that may not happen makes nothing dead.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=polly-dce -pass-remarks=polly -S %t.ll -o %t.new.ll 2>&1 | count 0
// RUN: %opt -S %t.ll | diff - %t.new.ll

void f(long n, long m, double a[][256], double b[][256]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      a[i][j] = 1 / b[i][j];
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      if (b[i][j] > 0)
        a[i][j] = 2;
}
