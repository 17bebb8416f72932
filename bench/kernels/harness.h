// Sizes, data and timing for the C and C++ kernels. Usage: kernel [small|usual|large]
// A kernel prints a digest of its outputs on stdout and `seconds T` on stderr.
#pragma once
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef OPENBLAS
#include <cblas.h>
#endif

#define KERNEL __attribute__((noinline))
#define HARNESS static __attribute__((noinline, unused))

// `m` is a second extent or a number of time steps, and 0 if the kernel has neither.
typedef struct { int n, m, repeats; } Size;

// The volatile read hides the sizes from the compiler.
HARNESS Size choose(int argc, char **argv, const volatile Size sizes[3]) {
  const char *names[] = {"small", "usual", "large"};
  for (int i = 0; i < 3; i++)
    if (!strcmp(argc > 1 ? argv[1] : "usual", names[i])) {
      Size size = {sizes[i].n, sizes[i].m, sizes[i].repeats};
      return size;
    }
  fprintf(stderr, "usage: %s [small|usual|large]\n", argv[0]);
  exit(2);
}

HARNESS void *allocate(size_t bytes) {
  void *p = malloc(bytes);
  if (!p) { perror("malloc"); exit(1); }
  return memset(p, 1, bytes);  // Takes the page faults before the clock starts.
}

// Uniform in (0, 1).
HARNESS double unit(void) {
  static uint32_t seed = 1;
  seed = seed * 1664525u + 1013904223u;
  return ((seed >> 8) + 0.5) / 16777216.0;
}

HARNESS void *doubles(size_t count) {
  double *p = (double *)allocate(count * sizeof *p);
  for (size_t i = 0; i < count; i++) p[i] = unit();
  return p;
}

HARNESS void *floats(size_t count) {
  float *p = (float *)allocate(count * sizeof *p);
  for (size_t i = 0; i < count; i++) p[i] = (float)unit();
  return p;
}

// Uniform in [0, limit).
HARNESS void *ints(size_t count, int limit) {
  int *p = (int *)allocate(count * sizeof *p);
  for (size_t i = 0; i < count; i++) p[i] = (int)(unit() * limit);
  return p;
}

// Symmetric and diagonally dominant, hence positive definite and safe without pivoting.
HARNESS void *dominant(size_t n) {
  double *p = (double *)doubles(n * n);
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < i; j++) p[i * n + j] = p[j * n + i];
    p[i * n + i] += n;
  }
  return p;
}

static struct { void *data, *initial; size_t bytes; } outputs[4];
static int output_count;

// Marks an array as a result: it is reset before each repeat and goes into the digest.
HARNESS void output(void *data, size_t bytes) {
  outputs[output_count].data = data;
  outputs[output_count].initial = memcpy(allocate(bytes), data, bytes);
  outputs[output_count++].bytes = bytes;
}

HARNESS void *result(size_t count) {
  void *p = doubles(count);
  output(p, count * sizeof(double));
  return p;
}

HARNESS void reset_outputs(void) {
  for (int i = 0; i < output_count; i++) memcpy(outputs[i].data, outputs[i].initial, outputs[i].bytes);
}

HARNESS double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

HARNESS void report(double seconds) {
  uint64_t digest = 14695981039346656037ull;
  for (int i = 0; i < output_count; i++)
    for (size_t at = 0; at < outputs[i].bytes; at += 4) {
      uint32_t word;
      memcpy(&word, (char *)outputs[i].data + at, 4);
      digest = (digest ^ word) * 1099511628211ull;
      digest ^= digest >> 32;
    }
  printf("%016llx\n", (unsigned long long)digest);
  fprintf(stderr, "seconds %.9f\n", seconds);
}

// Lets scripts/bench show a rate, given the floating-point operations of one call.
HARNESS void count_flops(Size size, double flops) { fprintf(stderr, "flops %.0f\n", flops * size.repeats); }

// Times `call` alone, `size.repeats` times on the same data, and reports.
#define MEASURE(size, call)                                   \
  do {                                                        \
    double seconds = 0;                                       \
    for (int repeat = 0; repeat < (size).repeats; repeat++) { \
      reset_outputs();                                        \
      double start = now();                                   \
      call;                                                   \
      seconds += now() - start;                               \
    }                                                         \
    report(seconds);                                          \
  } while (0)
