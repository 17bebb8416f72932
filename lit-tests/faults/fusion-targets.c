// New code fuses just where the target has the instruction, and so never calls `fma`.
// DEFINE: %{ir} = %clang -O2 -mllvm -polly -S -emit-llvm %s -o -
// RUN: %{ir} --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s --check-prefix=FUSED
// RUN: %{ir} --target=aarch64-linux-gnu | FileCheck %s --check-prefix=FUSED
// RUN: %{ir} --target=riscv64-linux-gnu -march=rv64gc | FileCheck %s --check-prefix=FUSED
// RUN: %{ir} --target=x86_64-linux-gnu | FileCheck %s --implicit-check-not=@llvm.fma.
// RUN: %{ir} --target=riscv64-linux-gnu -march=rv64imac -mabi=lp64 | FileCheck %s --implicit-check-not=@llvm.fma.
// FUSED: call {{.*}} @llvm.fma.
// CHECK: llvm.loop.polly.done
void scale(int n, double a[n][n], double b[n][n], double x) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] += x * b[i][j];
}
