// Matrix product through std::vector::at. With -DUNCHECKED it is the same product through [].
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <vector>

static uint64_t digest = 14695981039346656037ull;
static void absorb(const void *p, size_t bytes) {
  const unsigned char *s = (const unsigned char *)p;
  for (size_t i = 0; i < bytes; i++) digest = (digest ^ s[i]) * 1099511628211ull;
}
static uint32_t seed = 20261225u;
static uint32_t rnd(void) { seed = seed * 1664525u + 1013904223u; return seed >> 8; }
static double unit(void) { return (rnd() + 0.5) / 16777216.0; }
static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}
// Hides a value from the compiler, as if it had come from an input file.
static int runtime(int v) { volatile int x = v; return x; }
static int report(double seconds) {
  printf("%016llx\n", (unsigned long long)digest);
  fprintf(stderr, "seconds %.6f\n", seconds);
  return 0;
}

#ifdef UNCHECKED
#define at operator[]
#endif

using Vector = std::vector<double>;

__attribute__((noinline))
void multiply(size_t n, size_t m, size_t p, Vector &c, const Vector &a, const Vector &b) {
  for (size_t i = 0; i < n; ++i)
    for (size_t j = 0; j < m; ++j) {
      double sum = 0;
      for (size_t k = 0; k < p; ++k) sum += a.at(i * p + k) * b.at(k * m + j);
      c.at(i * m + j) = sum;
    }
}

int main() {
  size_t n = runtime(700), m = runtime(740), p = runtime(780);
  Vector a(n * p), b(p * m), c(n * m);
  for (double &x : a) x = unit() - 0.5;
  for (double &x : b) x = unit() - 0.5;
  double t = now();
  multiply(n, m, p, c, a, b);
  t = now() - t;
  absorb(c.data(), c.size() * sizeof(double));
  return report(t);
}
