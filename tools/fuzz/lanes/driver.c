// Calls each kernel at many sizes, on arrays that touch an inaccessible page. T is the type of the numbers.
#include <errno.h>
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

typedef T Kernel(int n, int m, int ld, T p, const T *u, const T *v, T *w, T *x, const T *rows, T *grid, const T *columns,
                 T *field, const T *cells, T *states, const T *table, T *scratch, const int *near, const int *any,
                 const int *lengths, int *out);
Kernel k0, k1, k2, k3, k4, k5, k6, k7;

enum { U, V, W, X, ROWS, GRID, COLUMNS, FIELD, CELLS, STATES, TABLE, SCRATCH, NEAR, ANY, LENGTHS, OUT, ARRAYS };
enum { PAGE = 1 << 16, ROOM = 2 * PAGE };
static char *rooms[ARRAYS];
static uint32_t state;

static int below(int limit) {
  state = state * 1664525u + 1013904223u;
  return (state >> 8) % limit;
}

static uint64_t mix(uint64_t digest, uint64_t word) { return (digest ^ word ^ digest >> 29) * 1099511628211u; }

// The sign and the payload of a NaN are not promised.
static uint64_t mix_number(uint64_t digest, T number) {
  uint64_t word = 0;
  if (number == number) memcpy(&word, &number, sizeof number);
  return mix(digest, number == number ? word : 1);
}

static void call(int index, Kernel *kernel, int n, int m, int way) {
  int ld = m + below(3), area = (n - 1) * ld + m;
  int counts[ARRAYS] = {n, n, n, n, area, area, m * n, m * n, 5 * n, 5 * n, m, m, n, n, n, n};
  void *at[ARRAYS];
  for (int a = 0; a < ARRAYS; a++) {
    at[a] = rooms[a] + (way % 2 ? 0 : ROOM - counts[a] * (a < NEAR ? sizeof(T) : sizeof(int)));
    for (int i = 0; i < counts[a]; i++) {
      if (a < NEAR) ((T *)at[a])[i] = below(16) ? (T)(1 + below(4000)) / 1000 : (T)(1 + below(3));
      else if (a == NEAR) ((int *)at[a])[i] = way % 3 ? (i + 1) % n : i - (i > 0);
      else ((int *)at[a])[i] = below(a == LENGTHS ? m + 1 : n);
    }
  }
  void *given[ARRAYS];
  memcpy(given, at, sizeof at);
  // Some calls have two arguments share their memory.
  const int shared[][2] = {{U, W}, {V, X}, {X, W}, {ROWS, GRID}, {SCRATCH, GRID}, {TABLE, SCRATCH}, {COLUMNS, FIELD},
                           {CELLS, STATES}, {W, STATES}, {U, STATES}, {TABLE, FIELD}};
  if (way >= 2) {
    const int *pair = shared[below(sizeof shared / sizeof *shared)];
    given[pair[0]] = (T *)at[pair[1]] + below(counts[pair[1]] - counts[pair[0]] + 1);
  }
  feclearexcept(FE_ALL_EXCEPT);
  errno = 77;
  T result = kernel(n, m, ld, 1.25, given[U], given[V], given[W], given[X], given[ROWS], given[GRID], given[COLUMNS],
                    given[FIELD], given[CELLS], given[STATES], given[TABLE], given[SCRATCH], given[NEAR], given[ANY],
                    given[LENGTHS], given[OUT]);
  int error = errno, raised = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  uint64_t digest = mix_number(7, result);
  for (int a = 0; a < ARRAYS; a++)
    for (int i = 0; i < counts[a]; i++)
      digest = a < NEAR ? mix_number(digest, ((T *)at[a])[i]) : mix(digest, ((int *)at[a])[i]);
  printf("k%d,n=%d,m=%d,way=%d %016llx %d %d\n", index, n, m, way, (unsigned long long)digest, error, raised);
  fflush(stdout);
}

int main(void) {
  Kernel *const kernels[] = {k0, k1, k2, k3, k4, k5, k6, k7};
  const int sizes[][2] = {{1, 1}, {4, 7}, {16, 4}, {17, 1}, {32, 9}, {33, 2}, {34, 40}, {64, 19}, {67, 5}, {131, 70}, {700, 6}};
  for (int a = 0; a < ARRAYS; a++) {
    rooms[a] = (char *)mmap(0, ROOM + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + PAGE;
    mprotect(rooms[a], ROOM, PROT_READ | PROT_WRITE);
  }
  for (int k = 0; k < 8; k++)
    for (unsigned size = 0; size < sizeof sizes / sizeof *sizes; size++)
      for (int way = 0; way < 4; way++) call(k, kernels[k], sizes[size][0], sizes[size][1], way);
}
