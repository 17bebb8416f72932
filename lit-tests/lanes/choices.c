// What turns lanes off, what is left to LLVM, and the pass on its own.
// DEFINE: %{build} = %clang --target=x86_64-linux-gnu -ffreestanding -fbuiltin -march=x86-64-v3 -fno-caret-diagnostics -c %s -o %t.o
// RUN: %{build} -O3 -mllvm -polly -Rpass=polly -Rpass-analysis=polly 2>&1 | FileCheck %s --implicit-check-not='in lanes'
// RUN: %{build} -O3 -mllvm -polly -Rpass=polly -mllvm -polly-lanes=never 2>&1 | count 0
// RUN: %{build} -O3 -mllvm -polly -Rpass=polly -mllvm -polly-vectorizer=none 2>&1 | count 0
// RUN: %{build} -Os -mllvm -polly -Rpass=polly 2>&1 | count 0
// RUN: %{build} -O2 -Xclang -disable-llvm-passes -emit-llvm
// RUN: %opt -passes=polly-lanes -S %t.o | FileCheck %s --check-prefix=ALONE
// RUN: %{build} -O3 -mllvm -polly --target=aarch64-linux-gnu -march=armv8-a -S -o - | FileCheck %s --check-prefix=NEON

// ALONE-LABEL: define {{.*}} @forbidden(
// ALONE-NOT: x double>
// ALONE: ret void
// ALONE-LABEL: define internal {{.*}} @taken.polly(
// ALONE: fdiv <{{[0-9]+}} x double>
// NEON-LABEL: taken.polly:
// NEON: fdiv v{{[0-9]+}}.2d
// CHECK: choices.c:[[@LINE+2]]:{{.*}} side by side in lanes
void taken(int n, double *x) {
  for (int i = 0; i < n; i++)
    while (x[i] > 1) x[i] = x[i] / 3 + 0.5 / x[i];
}

void forbidden(int n, double *x) {
#pragma clang loop vectorize(disable)
  for (int i = 0; i < n; i++)
    while (x[i] > 1) x[i] = x[i] / 3 + 0.5 / x[i];
}

// CHECK: choices.c:[[@LINE+2]]:{{.*}} loop not run in lanes: no gain is expected
void plain(int n, double *x, const double *y) {
  for (int i = 0; i < n; i++) x[i] += y[i] * 3;
}

// CHECK: choices.c:[[@LINE+2]]:{{.*}} loop not run in lanes: each iteration needs the result of the one before it
double chained(int n, const double *x, double y) {
  for (int i = 0; i < n; i++)
    while (y > x[i]) y /= 3;
  return y;
}
