// Stands between isl and GMP, for two reasons.
//
// isl counts one operation for a pivot, however large the tableau and its numbers, so its own limit does not bound
// time. The arithmetic is counted here, which is as repeatable and does.
//
// Nearly all of isl's numbers fit in a word, and GMP's general code takes several times longer on them than this.
//
// The definitions are hidden: they take the calls of the statically linked isl, and nobody else's.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

#pragma GCC visibility push(hidden)

// GMP's mpz_t. `size` counts limbs, and has the number's sign.
typedef struct {
  int allocated, size;
  unsigned long *limbs;
} Integer;

void isl_ctx_set_max_operations(void *context, unsigned long operations);

static _Thread_local struct {
  int64_t left;
  void *context;
} meter;

// Lets `context` run out of operations after `work` more units. Each is about one product of words.
void polly_isl_limit_work(void *context, int64_t work) {
  meter.context = context;
  meter.left = work;
}

int64_t polly_isl_work_left(void) { return meter.left; }

static inline void spend(int64_t work) {
  if (__builtin_expect((meter.left -= work) < 0, 0) && meter.context)
    isl_ctx_set_max_operations(meter.context, 1);
}

static inline int is_word(const Integer *x, long *value) {
  *value = x->size == 0 ? 0 : x->size > 0 ? (long)x->limbs[0] : (long)-x->limbs[0];
  return x->size == 0 || (x->size == 1 && *value > 0) || (x->size == -1 && (long)x->limbs[0] > 0);
}

static inline int store(Integer *x, long value) {
  if (value != 0) {
    if (x->allocated == 0)
      return 0;
    x->limbs[0] = value < 0 ? -(unsigned long)value : (unsigned long)value;
  }
  x->size = (value > 0) - (value < 0);
  return 1;
}

static inline long gcd(long a, long b) {
  unsigned long x = labs(a), y = labs(b);
  if (x == 1 || y == 1)
    return 1;
  while (y != 0) {
    unsigned long rest = x % y;
    x = y;
    y = rest;
    spend(2);
  }
  return x;
}

typedef void Operation(Integer *, const Integer *, const Integer *);

// `in_words` computes `value` from `x` and `y`, and says whether it could. `weight` prices GMP's own version.
#define OPERATION(name, weight, in_words)                                                                              \
  void __gmpz_##name(Integer *result, const Integer *a, const Integer *b) {                                            \
    long x, y, value;                                                                                                  \
    spend(1);                                                                                                          \
    if (is_word(a, &x) && is_word(b, &y) && (in_words) && store(result, value))                                        \
      return;                                                                                                          \
    static Operation *_Atomic general;                                                                                 \
    if (!general)                                                                                                      \
      general = (Operation *)dlsym(RTLD_DEFAULT, "__gmpz_" #name);                                                     \
    spend((int64_t)(weight) * (2 + abs(a->size)) * (2 + abs(b->size)) / 4);                                            \
    general(result, a, b);                                                                                             \
  }

OPERATION(add, 1, !__builtin_add_overflow(x, y, &value))
OPERATION(sub, 1, !__builtin_sub_overflow(x, y, &value))
OPERATION(mul, 2, !__builtin_mul_overflow(x, y, &value))
OPERATION(addmul, 2, !__builtin_mul_overflow(x, y, &y) && is_word(result, &x) && !__builtin_add_overflow(x, y, &value))
OPERATION(submul, 2, !__builtin_mul_overflow(x, y, &y) && is_word(result, &x) && !__builtin_sub_overflow(x, y, &value))
OPERATION(gcd, 12, (value = gcd(x, y), 1))
OPERATION(divexact, 4, y != 0 && (value = x == 0 || y == 1 ? x : x / y, 1))

// Copying is most of what the set operations do, so it is counted too.
void __gmpz_set(Integer *result, const Integer *a) {
  long value;
  spend(1);
  if (is_word(a, &value) && store(result, value))
    return;
  static void (*_Atomic general)(Integer *, const Integer *);
  if (!general)
    general = (void (*)(Integer *, const Integer *))dlsym(RTLD_DEFAULT, "__gmpz_set");
  spend(4);
  general(result, a);
}
