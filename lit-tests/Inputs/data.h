// Test data for programs that are run, in C or C++. The helpers are `optnone`, so the plugin leaves them alone.

#include <stddef.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define HELPER static __attribute__((noinline, optnone, unused))

// Sizes are odd, so that vector loops and tiles have remainders, and volatile, so that they stay unknown.
enum { ROW = 256 };
typedef double Row[ROW];
static volatile int N = 131, M = 117;
static Row A[ROW], B[ROW], C[ROW];

// Fills the arrays with values between -1 and 1 whose sums depend on the order.
HELPER void fill(void) {
  static unsigned seed = 1;
  Row *all[] = {A, B, C};
  for (int array = 0; array < 3; array++)
    for (int i = 0; i < ROW; i++)
      for (int j = 0; j < ROW; j++) {
        seed = seed * 1664525 + 1013904223;
        all[array][i][j] = (int)seed / 2147483659.0;
      }
}

HELPER void show_bytes(const void *data, size_t size) {
  unsigned long long hash = 14695981039346656037ull;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211ull;
  printf("%016llx\n", hash);
}

HELPER void show(void) {
  show_bytes(A, sizeof A);
  show_bytes(B, sizeof B);
  show_bytes(C, sizeof C);
}
