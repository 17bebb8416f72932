// A textbook matrix product: run-time size, no `restrict`, and an inner loop that walks down a column.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__attribute__((noinline)) void matmul(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000;
  if (n < 1 || n > 20000) {
    fprintf(stderr, "usage: %s [size from 1 to 20000]\n", argv[0]);
    return 2;
  }
  size_t bytes = sizeof(float) * n * n;
  float *a = malloc(bytes), *b = malloc(bytes), *c = malloc(bytes);
  if (!a || !b || !c) {
    perror("malloc");
    return 1;
  }
  for (int i = 0; i < n * n; i++) {
    a[i] = i % 97 / 97.0f - 0.5f;
    b[i] = i % 89 / 89.0f - 0.5f;
  }

  double start = now();
  matmul(n, a, b, c);
  fprintf(stderr, "seconds %.3f\n", now() - start);

  // Hashes the bytes, so that one differently rounded element shows.
  uint64_t hash = 14695981039346656037u;
  for (size_t i = 0; i < bytes; i++)
    hash = (hash ^ ((unsigned char *)c)[i]) * 1099511628211u;
  printf("%016llx\n", (unsigned long long)hash);
}
