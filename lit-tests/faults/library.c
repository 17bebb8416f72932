// No function gets a call to an allocator that the module defines, or one on the way from a real-time function.
// DEFINE: %{ir} = %clang -O2 -mllvm -polly -S -emit-llvm %s -o -
// RUN: %{ir} | FileCheck %s --check-prefix=HEAP
// RUN: %{ir} -DOWN | FileCheck %s --implicit-check-not=polly_rs.allocate
// RUN: %{ir} -DURGENT -fsanitize=realtime | FileCheck %s --implicit-check-not=polly_rs.allocate
// RUN: %{ir} -fno-builtin-malloc | FileCheck %s --implicit-check-not=polly_rs.allocate
// HEAP: declare extern_weak {{.*}}@malloc
// CHECK: llvm.loop.polly.done
__attribute__((noinline)) void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}
#ifdef OWN
void *malloc(__SIZE_TYPE__ bytes) { return 0; }
#endif
#ifdef URGENT
void callback(void *c, void *a, void *b) __attribute__((nonblocking)) { product(500, c, a, b); }
#endif
