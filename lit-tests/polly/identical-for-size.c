// Levels that ask for small code get no second copy of a nest.
// RUN: %plain_clang -O1 -c %s -o %t.plain.o
// RUN: %clang -O1 -mllvm -polly -c %s -o %t.o
// RUN: cmp %t.plain.o %t.o
// RUN: %plain_clang -Os -c %s -o %t.plain.o
// RUN: %clang -Os -mllvm -polly -c %s -o %t.o
// RUN: cmp %t.plain.o %t.o

// Nor does a function that a profile has never seen run.
// RUN: %plain_clang -O2 -S -emit-llvm -Xclang -disable-llvm-passes %s -o %t.ll
// RUN: %opt -passes='default<O2>' -polly -pass-remarks=polly -disable-output %t.ll 2>&1 | grep 'optimized loop nest'
// RUN: sed 's/^attributes #0 = {/& cold/' %t.ll \
// RUN:   | %opt -passes='default<O2>' -polly -pass-remarks=polly -disable-output 2>&1 | not grep remark

void f(long n, long m, double a[][256], double b[][256]) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][j];
}
