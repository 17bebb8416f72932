// What a phase may still spend. meter.c decides what happens when that runs out.
#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

// From isl/ctx.h, so that the archive is all that a build needs.
typedef struct isl_ctx isl_ctx;
enum isl_error { isl_error_none = 0, isl_error_alloc = 2, isl_error_internal = 4, isl_error_quota = 6 };
enum isl_error isl_ctx_last_error(isl_ctx *context);
void isl_ctx_set_error(isl_ctx *context, enum isl_error error);

typedef struct {
  // In units of about one product of words.
  int64_t work;
  // Allocations and pivots.
  int64_t operations;
} Meter;

extern _Thread_local Meter polly_isl_meter;
// Set inside code that does not survive a failed pivot.
extern _Thread_local bool polly_isl_needs_pivots;

static inline void spend(int64_t work) { polly_isl_meter.work -= work; }

#pragma GCC visibility pop
