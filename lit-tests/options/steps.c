// DEFINE: %{run} = %same_output %s -O3 -Rpass=polly -Rpass-missed=polly
// DEFINE: %{ast} = %clang -O3 -mllvm -polly -mllvm -polly-print-ast -mllvm -polly-only-func='^f$' -c %s -o %t.o

// RUN: %{run} --optimized=f --polly='-polly-position=early' 2>&1 | FileCheck %s --check-prefix=DONE
// RUN: %clang -O3 -mllvm -polly -mllvm -polly-position=early -Xclang -fdebug-pass-manager -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EARLY
// DONE: optimized loop nest
// DONE-NOT: optimized loop nest
// EARLY: Running pass: polly-rs:polly-early on f
// EARLY: Running pass: InlinerPass

// RUN: %{run} --optimized=f --polly='-polly-process-unprofitable -polly-tile-sizes=64,64 -polly-2nd-level-tiling'
// RUN: %{ast} -mllvm -polly-tile-sizes=64,64 -mllvm -polly-2nd-level-tiling -mllvm -polly-2nd-level-tile-sizes=8 \
// RUN:   -mllvm -polly-register-tiling=0 -mllvm -polly-process-unprofitable | FileCheck %s --check-prefix=TWO
// TWO-DAG: , 64)
// TWO-DAG: 16 * c
// TWO-DAG: 8 * c

// RUN: %{ast} -mllvm -polly-postopts=0 -mllvm -polly-tile-sizes=64,64 | FileCheck %s --check-prefix=FLAT
// FLAT-COUNT-2: for (
// FLAT-NOT: for (

// RUN: %{ast} -mllvm -polly-optimizer=none -mllvm -polly-reschedule=1 | FileCheck %s --check-prefix=NONE
// NONE: no gain expected

// RUN: %clang -O3 -mllvm -polly -mllvm -polly-vectorizer=stripmine -mllvm -polly-prevect-width=8 \
// RUN:   -mllvm -polly-only-func='^f$' -S -emit-llvm %s -o - | FileCheck %s --check-prefix=WIDTH
// WIDTH-LABEL: define {{.*}} @f{{(.polly)?}}(
// WIDTH: fadd <8 x

// RUN: %{run} --polly='-polly-use-runtime-alias-checks=0' 2>&1 | FileCheck %s --check-prefix=ALIAS
// ALIAS: its arrays may overlap

#include "../Inputs/data.h"

KERNEL void f(int n, int m, Row *a, Row *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += b[i][j];
}

int main(void) {
  fill();
  f(N, M, A, B);
  show();
}
