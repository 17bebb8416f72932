// With -polly our pass runs at every level but -O0, and a built-in Polly never does.
// DEFINE: %{passes} = %clang -c %s -o %t.o -Xclang -fdebug-pass-manager
// DEFINE: %{check} = FileCheck %s --implicit-check-not=Polly --implicit-check-not=polly::
// RUN: %{passes} -O1 -mllvm -polly 2>&1 | %{check}
// RUN: %{passes} -Oz -mllvm -polly 2>&1 | %{check}
// RUN: %{passes} -O3 -mllvm -polly -mllvm -polly-position=early -mllvm -polly-run-inliner 2>&1 | %{check}
// RUN: env POLLY_RS_OPTIONS=-polly %{passes} -O2 2>&1 | %{check}
// CHECK: Running pass: polly-rs:polly on clear

// RUN: %{passes} -O0 -mllvm -polly 2>&1 | %{check} --check-prefix=OFF
// RUN: %{passes} -O3 -mllvm -polly-dot 2>&1 | %{check} --check-prefix=OFF
// OFF-NOT: polly-rs:

// Loading the plugin changes nothing by itself.
// RUN: %clang -O3 -c %s -o %t.loaded.o
// RUN: %plain_clang -O3 -c %s -o %t.plain.o
// RUN: cmp %t.loaded.o %t.plain.o

void clear(int n, float a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j][i] = i;
}
