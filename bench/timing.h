// The clock, random data and checksum of the programs in forms/ and lanes/.
#pragma once
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static inline double uniform(void) {
  static uint32_t state = 12345;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 16777216.0;
}

static inline void checksum(const void *data, size_t bytes) {
  uint64_t h = 1469598103934665603u;
  for (size_t i = 0; i < bytes; i++) h = (h ^ ((const unsigned char *)data)[i]) * 1099511628211u;
  printf("%016llx\n", (unsigned long long)h);
}

static inline uint32_t draw(void) { return (uint32_t)(uniform() * 16777216.0); }

// Hides a size from the compiler.
static inline int runtime(int value) {
  volatile int hidden = value;
  return hidden;
}

static inline int report(const void *data, size_t bytes, double seconds) {
  checksum(data, bytes);
  fprintf(stderr, "seconds %f\n", seconds);
  return 0;
}
