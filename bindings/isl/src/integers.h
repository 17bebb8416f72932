// Comes first in every file of isl, and sends its arithmetic to integers.c.
#include <isl_int.h>

#pragma GCC visibility push(hidden)
typedef void polly_isl_operation(isl_sioimath *result, isl_sioimath a, isl_sioimath b);
polly_isl_operation polly_isl_add, polly_isl_sub, polly_isl_mul, polly_isl_addmul, polly_isl_submul, polly_isl_gcd,
    polly_isl_lcm, polly_isl_tdiv_q, polly_isl_fdiv_q, polly_isl_cdiv_q, polly_isl_fdiv_r;
void polly_isl_set(isl_sioimath *result, isl_sioimath a);
void polly_isl_set_si(isl_sioimath *result, long value);
void polly_isl_neg(isl_sioimath *result, isl_sioimath a);
void polly_isl_release(isl_sioimath big);
#pragma GCC visibility pop

// isl's macros, such as isl_int_add, expand to these names.
#define isl_sioimath_add polly_isl_add
#define isl_sioimath_sub polly_isl_sub
#define isl_sioimath_mul polly_isl_mul
#define isl_sioimath_addmul polly_isl_addmul
#define isl_sioimath_submul polly_isl_submul
#define isl_sioimath_gcd polly_isl_gcd
#define isl_sioimath_lcm polly_isl_lcm
#define isl_sioimath_tdiv_q polly_isl_tdiv_q
#define isl_sioimath_fdiv_q polly_isl_fdiv_q
#define isl_sioimath_cdiv_q polly_isl_cdiv_q
#define isl_sioimath_fdiv_r polly_isl_fdiv_r
#define isl_sioimath_set polly_isl_set
#define isl_sioimath_set_si polly_isl_set_si
#define isl_sioimath_neg polly_isl_neg
#define isl_sioimath_clear polly_isl_clear

static inline void polly_isl_clear(isl_sioimath *x) {
  if (isl_sioimath_is_big(*x))
    polly_isl_release(*x);
}
