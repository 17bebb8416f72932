// DEFINE: %{remarks} = %clang -O3 -mllvm -polly -Rpass=polly -Rpass-missed=polly -c %s -o %t.o
// DEFINE: %{check} = FileCheck %s --allow-empty --implicit-check-not='optimized loop nest'
// RUN: %{remarks} 2>&1 | %{check} --check-prefixes=FIRST,SECOND,SKIP
// RUN: %{remarks} -mllvm -polly-only-func=fir.t,nothing 2>&1 | %{check} --check-prefixes=FIRST,SKIP
// RUN: %{remarks} -mllvm -polly-only-func=first -mllvm -polly-only-func='^sec' 2>&1 \
// RUN:   | %{check} --check-prefixes=FIRST,SECOND,SKIP
// RUN: %{remarks} -mllvm -polly-ignore-func=first 2>&1 | %{check} --check-prefixes=SECOND,IGNORED,SKIP
// RUN: %{remarks} -mllvm -polly-position=early 2>&1 | %{check} --check-prefixes=FIRST,SECOND,SKIP
// RUN: %{remarks} -mllvm -polly-only-scop-detection 2>&1 | %{check} --check-prefixes=OFF,SKIP
// RUN: not %{remarks} -mllvm -polly-only-func='(' 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: invalid value '(', expected a regular expression

// A later -polly=0 gives the plain build's bytes, and so does a bisection that stops before us.
// RUN: %plain_clang -O3 -c %s -o %t.plain.o
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-run-dce -mllvm -polly=0 -c %s -o %t.o && cmp %t.o %t.plain.o
// RUN: %clang -O3 -mllvm -polly -mllvm -opt-bisect-limit=-1 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=BISECT
// RUN: %{remarks} -mllvm -opt-bisect-limit=40 2>&1 | %{check} --check-prefix=SKIP
// BISECT: BISECT: running pass ({{[0-9]+}}) {{(polly-rs:)?}}polly on first

#define NEST for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[i][j] += 1

// FIRST-DAG: selection.c:[[@LINE+3]]:{{.*}} optimized loop nest
// IGNORED-DAG: function not optimized: -polly-ignore-func names it
// OFF-DAG: selection.c:[[@LINE+1]]:{{.*}} code generation is off
void first(int n, double a[][1000]) { NEST; }

// SECOND-DAG: selection.c:[[@LINE+1]]:{{.*}} optimized loop nest
void second(int n, double a[][1000]) { NEST; }

// The opt-out follows the loops into the caller.
// SKIP-DAG: function not optimized: the source opts it out
__attribute__((annotate("polly.skip"), always_inline)) static void opted_out(int n, double a[][1000]) { NEST; }
void caller(int n, double a[][1000]) { opted_out(n, a); }
