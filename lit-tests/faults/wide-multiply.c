// LLVM vectorizes the inner loop behind the guard with a product of eight 39-bit numbers, on which its x86 back end could crash.
// RUN: %clang -O3 --target=x86_64-linux-gnu -march=icelake-server -mllvm -polly -Rpass=polly -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %clang -O3 --target=x86_64-linux-gnu -march=sapphirerapids -mllvm -polly -Rpass=polly -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: optimized loop nest: reordered
void big_step(int end, int m, unsigned a[][48]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < end; i += 1 << 25) a[i >> 25][j] += i;
}
