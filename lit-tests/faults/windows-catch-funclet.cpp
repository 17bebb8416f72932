// A call in a catch block must name its handler, or the backend turns it into a trap. After the block, it need not.
// RUN: %clangxx -O3 --target=x86_64-pc-windows-msvc -mllvm -polly -Rpass=polly -Rpass-missed=polly -S %s -o %t.s 2>&1 \
// RUN:   | FileCheck %s
// RUN: not grep int3 %t.s
#define PRODUCT                 \
  for (int i = 0; i < n; i++)   \
    for (int j = 0; j < n; j++) \
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
void risky();
void inside(int n, double *__restrict c, double *__restrict a, double *__restrict b) {
  // CHECK: :[[#@LINE+1]]:{{.*}} it lies in a Windows exception handler
  try { risky(); } catch (...) { PRODUCT }
}
void after(int n, double *__restrict c, double *__restrict a, double *__restrict b) {
  // CHECK: :[[#@LINE+1]]:{{.*}} optimized loop nest
  try { risky(); } catch (...) { risky(); goto rest; } return; rest: PRODUCT
}
