// A call stays when the nest would be rejected anyway.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=polly-inline -pass-remarks=polly -S %t.ll -o %t.new.ll 2>&1 | count 0
// RUN: %opt -S %t.ll | diff - %t.new.ll

void log_cell(double);
void update(double *cell, double by) { log_cell(*cell += by); }

void f(long n, long m, double a[][256], double b[][256]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      update(&a[i][j], b[i][j]);
}
