// Runs routines on matrices that touch an inaccessible page, at sizes around the kernels' blocks.

#include "data.h"
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// `c` has n * m elements, `a` has n * p and `b` has p * m. Only `c` is writable.
#define ROUTINE(name, Result, Operand) \
  KERNEL void name(long n, long m, long p, Result *c, const Operand *a, const Operand *b)
#define FOR(i, from, to) for (long i = (from); i < (to); i++)
#define DOWN(i, from, to) for (long i = (to) - 1; i >= (from); i--)
#define RUN(name, ...) run(#name, (Routine *)name, (Setup){__VA_ARGS__})

typedef void Routine(long, long, long, void *, const void *, const void *);
typedef enum { F64, F32, I8, I16, I32, I64 } Type;
typedef struct {
  Type result, operand;
  int square;   // n, m and p are equal.
  int dominant; // The diagonals are large, so that factorizations and solves stay finite.
  int zeros;    // Every other size has zeros in `b`, and NaN and infinity in `a`.
  int copies;   // Each matrix has this many times the elements.
} Setup;
typedef struct {
  char *pages, *data;
  size_t mapped, size;
} Matrix;

HELPER Matrix matrix(Type type, long count, long diagonal, int at_end) {
  static const int bytes[] = {8, 4, 1, 2, 4, 8};
  static unsigned seed = 1;
  size_t page = sysconf(_SC_PAGESIZE), size = count * bytes[type], inner = (size + page - 1) / page * page;
  char *pages = mmap(0, inner + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + page, inner, PROT_READ | PROT_WRITE);
  char *data = pages + page + (at_end ? inner - size : 0);
  FOR(i, 0, count) {
    seed = seed * 1664525 + 1013904223;
    double value = (int)seed / 2147483659.0 + (diagonal && i % (diagonal + 1) == 0 ? diagonal + 2 : 0);
    long long whole = (int)seed >> (type == I8 ? 24 : 21);
    if (type == F64)
      ((double *)data)[i] = value;
    else if (type == F32)
      ((float *)data)[i] = value;
    else
      memcpy(data + i * bytes[type], &whole, bytes[type]);
  }
  return (Matrix){pages, data, inner + 2 * page, size};
}

HELPER void run(const char *name, Routine *routine, Setup setup) {
  static const long sizes[][3] = {
      {0, 5, 5},    {1, 1, 1},     {5, 7, 0},     {6, 8, 1},     {7, 9, 2},     {8, 1, 17},   {9, 15, 5},
      {12, 16, 12}, {15, 17, 13},  {16, 47, 16},  {17, 48, 49},  {47, 49, 15},  {48, 24, 48}, {49, 23, 47},
      {77, 13, 255}, {78, 25, 256}, {79, 33, 257}, {97, 65, 129}, {145, 19, 513},
      // The rest are too large to be made square.
      {575, 17, 14}, {576, 16, 13}, {577, 15, 19}, {14, 577, 15}, {13, 2049, 13}, {257, 255, 13}};
  FOR(index, 0, setup.square ? 19 : (long)(sizeof sizes / sizeof *sizes)) {
    long n = sizes[index][0], m = setup.square ? n : sizes[index][1], p = setup.square ? n : sizes[index][2];
    long copies = setup.copies ? setup.copies : 1, diagonal = setup.dominant ? n : 0;
    int at_end = index % 3 != 2;
    Matrix c = matrix(setup.result, copies * n * m, diagonal, at_end);
    Matrix a = matrix(setup.operand, copies * n * p, diagonal, at_end);
    Matrix b = matrix(setup.operand, copies * p * m, diagonal, at_end);
    if (setup.zeros && index % 2 && n * m * p) {
      for (long i = 0; i < p * m; i += index % 4 == 1 ? 3 : p * m / 2 + 1)
        ((double *)b.data)[i] = i % 2 ? 0.0 : -0.0;
      ((double *)a.data)[0] = NAN;
      ((double *)a.data)[n * p / 2] = INFINITY;
    }
    size_t page = sysconf(_SC_PAGESIZE);
    mprotect(a.pages + page, a.mapped - 2 * page, PROT_READ);
    mprotect(b.pages + page, b.mapped - 2 * page, PROT_READ);
    routine(n, m, p, c.data, a.data, b.data);
    // The sign and payload of a NaN are not promised.
    FOR(i, 0, setup.zeros ? n * m : 0)
      if (isnan(((double *)c.data)[i]))
        ((double *)c.data)[i] = NAN;
    printf("%s %ld %ld %ld ", name, n, m, p);
    show_bytes(c.data, c.size);
    munmap(c.pages, c.mapped), munmap(a.pages, a.mapped), munmap(b.pages, b.mapped);
  }
}
