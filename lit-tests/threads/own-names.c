// A program may give a library function's name to something static. Generated code must not take it for the library's.
// DEFINE: %{cc} = %clang -O2 -w %s -mllvm -polly -mllvm -polly-parallel-force -mllvm -polly-process-unprofitable \
// DEFINE:   -mllvm -polly-trace
// RUN: %{cc} -lgomp -o %t && env OMP_NUM_THREADS=2 %t 2>&1 | FileCheck %s
// CHECK: polly: optimized columns
// CHECK: 700 in the corner, 2 threads, 14 calls

// The names are left to the linker.
// RUN: %{cc} -c -o %t.o && llvm-nm -u %t.o | FileCheck %s --check-prefix=SYMBOLS
// SYMBOLS: GOMP_parallel
// SYMBOLS: getpid
// SYMBOLS: omp_get_max_threads
// SYMBOLS: write

// The same helpers compile for the other systems.
// RUN: %{cc} -c -o %t.o --target=arm64-apple-macos && llvm-objdump -h %t.o | grep __mod_init_func
// RUN: %{cc} -c -o %t.o --target=x86_64-pc-windows-msvc && llvm-nm -u %t.o | grep GOMP_parallel
// RUN: llvm-nm -u %t.o | not grep pthread_atfork
int printf(const char *, ...), scandir();

static volatile int calls;
#define NAMES(each)                                                                                                    \
  each(getpid) each(pthread_atfork) each(fopen) each(fgets) each(fclose) each(strrchr) each(sscanf) each(write)        \
  each(qsort) each(__errno_location) each(omp_get_thread_num) each(omp_get_max_threads) each(GOMP_parallel)
#define DEFINE(name) __attribute__((noinline)) static void name(void) { calls++; }
#define CALL(name) name();
NAMES(DEFINE)
static volatile int GOMP_loop_end_nowait = 1;

enum { M = 700 };
__attribute__((noinline)) void columns(int n, int m, double a[restrict][M], double b[restrict][M], double c[restrict][M]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < m; k++) sum += b[i][k] * c[k][j];
      a[i][j] = a[i][j] / 7 + sum;
    }
}

int main(void) {
  static double a[M][M], b[M][M], c[M][M];
  static volatile int size = M;
  void *tasks;
  for (volatile int i = 0; i < M * M; i++) b[i / M][i % M] = c[i / M][i % M] = 1;
  columns(size, size, a, b, c);
  NAMES(CALL)
  // Beside the threads, the folder holds . and ..
  int threads = scandir("/proc/self/task", &tasks, (void *)0, (void *)0) - 2;
  printf("%g in the corner, %d threads, %d calls\n", a[M - 1][M - 1], threads, calls + GOMP_loop_end_nowait);
}
