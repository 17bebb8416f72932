// Stands between isl and GMP, for two reasons.
//
// isl counts one operation for a pivot, however large the tableau and its numbers, so operations alone do not bound
// time. The arithmetic is counted here, which is as repeatable and does.
//
// Nearly all of isl's numbers fit in a word, and GMP's general code takes several times longer on them than this.
//
// The definitions are hidden: they take the calls of the statically linked isl, and nobody else's. Every number stays
// a valid mpz_t, so the functions that are not here go straight to GMP.
#define _GNU_SOURCE
#include "meter.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

#pragma GCC visibility push(hidden)

typedef unsigned long Limb;

// GMP's mpz_t. `size` counts limbs, and has the number's sign. With none allocated, one can still be read.
typedef struct {
  int allocated, size;
  Limb *limbs;
} Integer;

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

// Keeps what is rare out of the way of what is not.
#define RARE __attribute__((noinline, cold)) static

// GMP's own version of a function that is defined here.
#define GENERAL(name)                                                                                                  \
  ({                                                                                                                   \
    static void *_Atomic function;                                                                                     \
    if (!function)                                                                                                     \
      function = dlsym(RTLD_DEFAULT, "__gmpz_" #name);                                                                 \
    (__typeof__(&__gmpz_##name))function;                                                                              \
  })

// Single limbs that GMP has allocated and no number uses. Each holds the address of the next.
static _Thread_local Limb *spare_limbs;

void __gmpz_init(Integer *x) {
  static const Limb none = 0;
  *x = (Integer){0, 0, (Limb *)&none};
}

void __gmpz_clear(Integer *x);
RARE void release(Integer *x) { GENERAL(clear)(x); }

void __gmpz_clear(Integer *x) {
  if (x->allocated == 1) {
    *x->limbs = (Limb)spare_limbs;
    spare_limbs = x->limbs;
  } else if (x->allocated != 0) {
    release(x);
  }
}

void polly_isl_free_spare_limbs(void) {
  while (spare_limbs) {
    Integer spare = {1, 0, spare_limbs};
    spare_limbs = (Limb *)*spare_limbs;
    release(&spare);
  }
}

void __gmpz_set_si(Integer *x, long value);
RARE void allocate_and_store(Integer *x, long value) { GENERAL(set_si)(x, value); }

static inline void store(Integer *x, long value) {
  if (value == 0) {
    x->size = 0;
    return;
  }
  if (x->allocated == 0) {
    if (!spare_limbs)
      return allocate_and_store(x, value);
    *x = (Integer){1, 0, spare_limbs};
    spare_limbs = (Limb *)*spare_limbs;
  }
  *x->limbs = value < 0 ? -(Limb)value : (Limb)value;
  x->size = value < 0 ? -1 : 1;
}

// Whether the magnitude is below 2^63. If not, `value` means nothing.
static inline bool is_word(const Integer *x, long *value) {
  Limb magnitude = x->size ? *x->limbs : 0;
  *value = x->size < 0 ? -magnitude : magnitude;
  return LIKELY((unsigned)(x->size + 1) <= 2 && (long)magnitude >= 0);
}

static inline long gcd(long a, long b) {
  Limb x = labs(a), y = labs(b);
  if (x == 1 || y == 1)
    return 1;
  while (y != 0) {
    Limb rest = x % y;
    x = y;
    y = rest;
    spend(2);
  }
  return x;
}

static inline long exact_quotient(long x, long y) { return x == 0 || y == 1 ? x : x / y; }

// `in_words` computes `value` from `x` and `y`, and says whether it could. `weight` prices GMP's own version.
#define OPERATION(name, weight, in_words)                                                                              \
  void __gmpz_##name(Integer *result, const Integer *a, const Integer *b);                                             \
  RARE void general_##name(Integer *result, const Integer *a, const Integer *b) {                                      \
    spend((int64_t)(weight) * (2 + abs(a->size)) * (2 + abs(b->size)) / 4);                                            \
    GENERAL(name)(result, a, b);                                                                                       \
  }                                                                                                                    \
  extern inline void __gmpz_##name(Integer *result, const Integer *a, const Integer *b) {                              \
    long x, y, value;                                                                                                  \
    spend(1);                                                                                                          \
    if (is_word(a, &x) && is_word(b, &y) && LIKELY(in_words))                                                          \
      store(result, value);                                                                                            \
    else                                                                                                               \
      general_##name(result, a, b);                                                                                    \
  }

OPERATION(add, 1, !__builtin_add_overflow(x, y, &value))
OPERATION(sub, 1, !__builtin_sub_overflow(x, y, &value))
OPERATION(mul, 2, !__builtin_mul_overflow(x, y, &value))
OPERATION(addmul, 2, !__builtin_mul_overflow(x, y, &y) && is_word(result, &x) && !__builtin_add_overflow(x, y, &value))
OPERATION(submul, 2, !__builtin_mul_overflow(x, y, &y) && is_word(result, &x) && !__builtin_sub_overflow(x, y, &value))
OPERATION(gcd, 12, (value = gcd(x, y), 1))
OPERATION(lcm, 12, x != 0 && y != 0 && !__builtin_mul_overflow(labs(exact_quotient(x, gcd(x, y))), labs(y), &value))
OPERATION(divexact, 4, y != 0 && (value = exact_quotient(x, y), 1))
OPERATION(fdiv_q, 4, y > 0 && (value = y == 1 ? x : x / y - (x % y < 0), 1))

void __gmpz_set_si(Integer *x, long value) { store(x, value); }

void __gmpz_set(Integer *result, const Integer *a);
RARE void general_set(Integer *result, const Integer *a) {
  spend(4);
  GENERAL(set)(result, a);
}

static inline void copy(Integer *result, const Integer *a) {
  long value;
  if (is_word(a, &value))
    store(result, value);
  else
    general_set(result, a);
}

// Copying is most of what the set operations do, so it is counted too.
void __gmpz_set(Integer *result, const Integer *a) {
  spend(1);
  copy(result, a);
}

void __gmpz_swap(Integer *a, Integer *b) {
  Integer first = *a;
  *a = *b;
  *b = first;
}

static inline int compare_magnitudes(const Integer *a, const Integer *b) {
  int size = abs(a->size);
  if (size != abs(b->size))
    return size - abs(b->size);
  while (size--)
    if (a->limbs[size] != b->limbs[size])
      return a->limbs[size] < b->limbs[size] ? -1 : 1;
  return 0;
}

static inline int compare(const Integer *a, const Integer *b) {
  return a->size != b->size ? a->size - b->size : a->size < 0 ? compare_magnitudes(b, a) : compare_magnitudes(a, b);
}

int __gmpz_cmpabs(const Integer *a, const Integer *b) { return compare_magnitudes(a, b); }
int __gmpz_cmp(const Integer *a, const Integer *b) { return compare(a, b); }
int __gmpz_cmp_ui(const Integer *a, Limb b) { return compare(a, &(Integer){1, b != 0, &b}); }

int __gmpz_cmp_si(const Integer *a, long b) {
  Limb magnitude = b < 0 ? -(Limb)b : (Limb)b;
  return compare(a, &(Integer){1, (b > 0) - (b < 0), &magnitude});
}

// The rest replace isl's loops over rows, as build.rs arranges. Rows are mostly zeros, and these make no call for one.

void isl_seq_clr(Integer *row, unsigned length) {
  for (unsigned i = 0; i < length; i++)
    row[i].size = 0;
}

void isl_seq_cpy(Integer *result, const Integer *row, unsigned length) {
  spend(length);
  for (unsigned i = 0; i < length; i++)
    copy(&result[i], &row[i]);
}

RARE void general_combine(Integer *result, const Integer *a, const Integer *x, const Integer *b, const Integer *y) {
  Integer sum;
  __gmpz_init(&sum);
  __gmpz_mul(&sum, a, x);
  __gmpz_addmul(&sum, b, y);
  __gmpz_swap(&sum, result);
  __gmpz_clear(&sum);
}

// result = a * x + b * y
void isl_seq_combine(Integer *result, const Integer *a, const Integer *x, const Integer *b, const Integer *y,
                     unsigned length) {
  long of_x, of_y, first, second;
  bool are_words = is_word(a, &of_x) & is_word(b, &of_y);
  spend((result == x && of_x == 1 ? 1 : 3) * (int64_t)length);
  for (unsigned i = 0; i < length; i++) {
    if (x[i].size == 0 && y[i].size == 0)
      result[i].size = 0;
    else if (are_words && is_word(&x[i], &first) && is_word(&y[i], &second) &&
             !__builtin_mul_overflow(of_x, first, &first) && !__builtin_mul_overflow(of_y, second, &second) &&
             !__builtin_add_overflow(first, second, &first))
      store(&result[i], first);
    else
      general_combine(&result[i], a, &x[i], b, &y[i]);
  }
}

void isl_seq_gcd(const Integer *row, unsigned length, Integer *result) {
  // Most rows have a one in them, which spares the divisions.
  for (unsigned i = 0; i < length; i++)
    if (abs(row[i].size) == 1 && *row[i].limbs == 1)
      return spend(1), store(result, 1);
  result->size = 0;
  for (unsigned i = 0; i < length && !(result->size == 1 && *result->limbs == 1); i++)
    if (row[i].size != 0)
      __gmpz_gcd(result, result, &row[i]);
}

// Only ever compared with others, to find equal rows.
uint32_t isl_seq_get_hash(const Integer *row, unsigned length) {
  uint64_t hash = 0;
  for (unsigned i = 0; i < length; i++)
    if (row[i].size != 0)
      hash = (hash + *row[i].limbs + ((uint64_t)(2 * i + (row[i].size < 0)) << 20)) * 0x9e3779b97f4a7c15;
  return hash >> 32;
}

uint32_t isl_seq_get_hash_bits(const Integer *row, unsigned length, unsigned bits) {
  return (uint64_t)isl_seq_get_hash(row, length) >> (32 - bits);
}
