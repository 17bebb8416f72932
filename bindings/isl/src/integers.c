// Stands between isl and imath, for two reasons.
//
// isl counts one operation for a pivot, however large the tableau and its numbers, so operations alone do not bound
// time. The arithmetic is counted here, which is as repeatable and does.
//
// isl's small integers end at 2^31, while the bounds of 64-bit types are everywhere in our sets. Numbers below 2^127
// are computed here in two words, without imath's general code and its allocations.
//
// Every number stays valid for isl, so the operations that integers.h leaves alone go straight to isl's own.
#include "meter.h"

#include <isl_int.h>
#include <isl_seq.h>

typedef isl_sioimath Integer;
typedef __int128 Wide;
typedef unsigned __int128 Magnitude;

enum { DIGIT_BITS = 32, WIDE_DIGITS = 4 };
_Static_assert(sizeof(mp_digit) * CHAR_BIT == DIGIT_BITS && sizeof(long) == 8, "the sizes of a digit and a word");

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
// Keeps what is rare out of the way of what is not.
#define RARE __attribute__((noinline)) static
#define ZERO isl_sioimath_encode_small(0)
#define ONE isl_sioimath_encode_small(1)
#define small isl_sioimath_get_small
#define big isl_sioimath_get_big

// Big numbers that are not in use, with their digits. The first digits of each hold the address of the next.
static _Thread_local mp_int spare_numbers;

void polly_isl_release(Integer x) {
  if (big(x)->alloc < WIDE_DIGITS)
    return mp_int_free(big(x));
  memcpy(big(x)->digits, &spare_numbers, sizeof spare_numbers);
  spare_numbers = big(x);
}

static mp_int take_spare_number(void) {
  mp_int number = spare_numbers;
  memcpy(&spare_numbers, number->digits, sizeof spare_numbers);
  return number;
}

void polly_isl_free_spare_numbers(void) {
  while (spare_numbers)
    mp_int_free(take_spare_number());
}

static inline bool is_small(Wide value) { return -INT32_MAX <= value && value <= INT32_MAX; }
static inline bool is_word(Wide value) { return -INT64_MAX <= value && value <= INT64_MAX; }
static inline Magnitude magnitude(Wide value) { return value < 0 ? -(Magnitude)value : (Magnitude)value; }

RARE void store_wide(Integer *x, Wide value) {
  if (isl_sioimath_is_big(*x))
    polly_isl_release(*x);
  if (is_small(value)) {
    *x = isl_sioimath_encode_small(value);
    return;
  }
  mp_int number = spare_numbers ? take_spare_number() : mp_int_alloc();
  if (number->alloc < WIDE_DIGITS && mp_int_init_size(number, WIDE_DIGITS) != MP_OK)
    abort();
  number->sign = value < 0 ? MP_NEG : MP_ZPOS;
  number->used = 0;
  for (Magnitude rest = magnitude(value); rest != 0; rest >>= DIGIT_BITS)
    number->digits[number->used++] = rest;
  *x = isl_sioimath_encode_big(number);
}

static inline void store(Integer *x, long value) {
  if (LIKELY(isl_sioimath_is_small(*x) && -INT32_MAX <= value && value <= INT32_MAX))
    *x = isl_sioimath_encode_small(value);
  else
    store_wide(x, value);
}

// Whether the magnitude is below 2^127. If not, `value` means nothing.
static inline bool is_wide(Integer x, Wide *value) {
  if (isl_sioimath_is_small(x))
    return *value = small(x), true;
  if (big(x)->used > WIDE_DIGITS)
    return false;
  Magnitude digits = 0;
  for (mp_size i = big(x)->used; i--;)
    digits = digits << DIGIT_BITS | big(x)->digits[i];
  *value = big(x)->sign == MP_NEG ? -digits : digits;
  return (Wide)digits >= 0;
}

static inline int64_t words(Integer x) { return isl_sioimath_is_small(x) ? x != ZERO : (big(x)->used + 1) / 2; }
static inline int64_t size_factor(Integer a, Integer b) { return (2 + words(a)) * (2 + words(b)); }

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

static Wide wide_gcd(Wide a, Wide b) {
  Magnitude x = magnitude(a), y = magnitude(b);
  while (!is_word(x) || !is_word(y)) {
    if (y == 0)
      return x;
    Magnitude rest = x % y;
    x = y;
    y = rest;
    spend(2);
  }
  return gcd(x, y);
}

// `in_words` gives the result from the small `x` and `y`. `in_wides` computes `value` from wide ones, and says whether
// it could. `weight` prices numbers beyond a word, and imath's code costs four times that.
#define OPERATION(name, weight, in_words, in_wides)                                                                    \
  RARE void general_##name(Integer *result, Integer a, Integer b) {                                                    \
    Wide x, y, value;                                                                                                  \
    if (is_wide(a, &x) && is_wide(b, &y) && (in_wides)) {                                                              \
      if (!is_word(x) || !is_word(y) || !is_word(value))                                                               \
        spend((weight) * size_factor(a, b) / 4);                                                                       \
      return store_wide(result, value);                                                                                \
    }                                                                                                                  \
    spend((weight) * size_factor(a, b));                                                                               \
    isl_sioimath_##name(result, a, b);                                                                                 \
  }                                                                                                                    \
  void polly_isl_##name(Integer *result, Integer a, Integer b) {                                                       \
    long x = small(a), y = small(b);                                                                                   \
    spend(1);                                                                                                          \
    if (LIKELY(isl_sioimath_is_small(a & b & *result)))                                                                \
      store(result, in_words);                                                                                         \
    else                                                                                                               \
      general_##name(result, a, b);                                                                                    \
  }

// Whether x / y is negative and not whole, or positive and not whole.
#define ROUNDS_UP (x % y != 0 && (x < 0) != (y < 0))
#define ROUNDS_DOWN (x % y != 0 && (x < 0) == (y < 0))

OPERATION(add, 1, x + y, !__builtin_add_overflow(x, y, &value))
OPERATION(sub, 1, x - y, !__builtin_sub_overflow(x, y, &value))
OPERATION(mul, 2, x * y, !__builtin_mul_overflow(x, y, &value))
OPERATION(addmul, 2, small(*result) + x * y,
          is_wide(*result, &value) && !__builtin_mul_overflow(x, y, &y) && !__builtin_add_overflow(value, y, &value))
OPERATION(submul, 2, small(*result) - x * y,
          is_wide(*result, &value) && !__builtin_mul_overflow(x, y, &y) && !__builtin_sub_overflow(value, y, &value))
OPERATION(gcd, 12, gcd(x, y), (value = wide_gcd(x, y), true))
OPERATION(lcm, 12, x == 0 ? 0 : labs(x / gcd(x, y) * y),
          x != 0 && !__builtin_mul_overflow(magnitude(x / wide_gcd(x, y)), magnitude(y), &value))
OPERATION(tdiv_q, 4, x == 0 || y == 1 ? x : x / y, (value = y == 1 ? x : x / y, true))
OPERATION(fdiv_q, 4, y == 1 ? x : x / y - ROUNDS_UP, (value = x / y - ROUNDS_UP, true))
OPERATION(cdiv_q, 4, x / y + ROUNDS_DOWN, (value = x / y + ROUNDS_DOWN, true))
OPERATION(fdiv_r, 4, x % y + ROUNDS_UP * y, (value = x % y + ROUNDS_UP * y, true))

void polly_isl_set_si(Integer *result, long value) { store(result, value); }

RARE void general_set(Integer *result, Integer a) {
  Wide value;
  if (is_wide(a, &value))
    return spend(is_word(value) ? 0 : 4), store_wide(result, value);
  spend(4 * words(a));
  isl_sioimath_set(result, a);
}

static inline void copy(Integer *result, Integer a) {
  if (LIKELY(isl_sioimath_is_small(a & *result)))
    *result = a;
  else
    general_set(result, a);
}

// Copying is most of what the set operations do, so it is counted too.
void polly_isl_set(Integer *result, Integer a) {
  spend(1);
  copy(result, a);
}

void polly_isl_neg(Integer *result, Integer a) {
  Wide value;
  if (LIKELY(isl_sioimath_is_small(a)))
    store(result, -small(a));
  else if (is_wide(a, &value))
    store_wide(result, -value);
  else
    isl_sioimath_neg(result, a);
}

// The rest replace isl's loops over rows, as build.rs arranges. These make no call for a small number.

void isl_seq_clr(isl_int *row, unsigned length) {
  for (unsigned i = 0; i < length; i++)
    store(row[i], 0);
}

void isl_seq_cpy(isl_int *result, isl_int *row, unsigned length) {
  spend(length);
  for (unsigned i = 0; i < length; i++)
    copy(result[i], *row[i]);
}

RARE void general_combine(Integer *result, Integer a, Integer x, Integer b, Integer y) {
  Wide of_x, of_y, first, second;
  if (is_wide(a, &of_x) && is_wide(b, &of_y) && is_wide(x, &first) && is_wide(y, &second) &&
      !__builtin_mul_overflow(of_x, first, &first) && !__builtin_mul_overflow(of_y, second, &second) &&
      !__builtin_add_overflow(first, second, &of_x)) {
    if (!is_word(first) || !is_word(second))
      spend(2 + (size_factor(a, x) + size_factor(b, y)) / 2);
    return store_wide(result, of_x);
  }
  Integer sum = ZERO;
  polly_isl_mul(&sum, a, x);
  polly_isl_addmul(&sum, b, y);
  isl_sioimath_swap(&sum, result);
  store(&sum, 0);
}

// result = a * x + b * y
void isl_seq_combine(isl_int *result, isl_int a, isl_int *x, isl_int b, isl_int *y, unsigned length) {
  spend((result == x && *a == ONE ? 1 : 3) * (int64_t)length);
  for (unsigned i = 0; i < length; i++) {
    if (LIKELY(isl_sioimath_is_small(*a & *b & *x[i] & *y[i])))
      store(result[i], (long)small(*a) * small(*x[i]) + (long)small(*b) * small(*y[i]));
    else
      general_combine(result[i], *a, *x[i], *b, *y[i]);
  }
}

void isl_seq_gcd(isl_int *row, unsigned length, isl_int *result) {
  // Most rows have a one in them, which spares the divisions.
  for (unsigned i = 0; i < length; i++)
    if (*row[i] == ONE || *row[i] == isl_sioimath_encode_small(-1))
      return spend(1), store(*result, 1);
  store(*result, 0);
  for (unsigned i = 0; i < length && **result != ONE; i++)
    if (*row[i] != ZERO)
      polly_isl_gcd(*result, **result, *row[i]);
}

// Only ever compared with others, to find equal rows. isl may hold a small value in a big number.
uint32_t isl_seq_get_hash(isl_int *row, unsigned length) {
  uint64_t hash = 0;
  for (unsigned i = 0; i < length; i++) {
    Wide value;
    if (*row[i] == ZERO)
      continue;
    if (!is_wide(*row[i], &value))
      value = big(*row[i])->digits[0];
    if (value != 0)
      hash = (hash + (uint64_t)magnitude(value) + ((uint64_t)(2 * i + (value < 0)) << 20)) * 0x9e3779b97f4a7c15;
  }
  return hash >> 32;
}

uint32_t isl_seq_get_hash_bits(isl_int *row, unsigned length, unsigned bits) {
  return (uint64_t)isl_seq_get_hash(row, length) >> (32 - bits);
}
