// A local array that is read after the nest keeps all its cells.
// RUN: %plain_clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes=polly-dce -pass-remarks=polly -S %t.ll -o %t.new.ll 2>&1 | count 0
// RUN: %opt -S %t.ll | diff - %t.new.ll

void use(void *);

void f(int n, double a[][256], double b[][256]) {
  double local[256][256];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      local[i][j] = 1 / b[i][j];
  for (int i = 0; i < n; i++)
    a[0][i] = local[i][i];
  use(local);
}
