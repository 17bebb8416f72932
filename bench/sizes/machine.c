// Measures the row of `Timings` in polyhedral/src/model/timings.rs for this processor. See docs/cost-model.md.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { STEPS = 1 << 16, ROUNDS = 200 };
#ifdef __aarch64__
#define FLOAT "+w"
#else
#define FLOAT "+x"
#endif

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

// The least time of one step. The empty assembly hides `x` from the compiler.
#define TIME(type, constraint, start, step)                  \
  ({                                                         \
    double best = 1;                                         \
    for (int round = 0; round < ROUNDS; round++) {           \
      type x = start;                                        \
      double begun = now();                                  \
      _Pragma("unroll 8") for (int i = 0; i < STEPS; i++) {  \
        step;                                                \
        __asm__ volatile("" : constraint(x));                \
      }                                                      \
      best = fmin(best, (now() - begun) / STEPS);            \
    }                                                        \
    best;                                                    \
  })

static volatile double cell, near_one = 1.0000001;
static volatile uint8_t coins[STEPS];

static double branches(int are_random) {
  uint64_t state = 1;
  for (int i = 0; i < STEPS; i++) coins[i] = are_random & (state = state * 6364136223846793005u + 1) >> 63;
  return TIME(int, "+r", 0, if (coins[(i + 7919 * round) % STEPS]) __asm__ volatile("nop"));
}

int main(void) {
  // A product of 32-bit integers takes three cycles on every x86 core of the last ten years, and two or three on Arm.
  double cycle = TIME(uint32_t, "+r", 3, x *= x) / 3, y = near_one;
  printf("Timings { add: %.1f, multiply: %.1f, divide: %.1f, forwarding: %.1f, surprise: %.1f }\n",
         TIME(double, FLOAT, 1, x += y) / cycle, TIME(double, FLOAT, 1, x *= y) / cycle,
         TIME(double, FLOAT, 1.7, x /= y) / cycle, TIME(double, FLOAT, 1, (cell = x, x = cell)) / cycle,
         2 * (branches(1) - branches(0)) / cycle);
}
