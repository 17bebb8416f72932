// What a phase may still spend. meter.c decides what happens when that runs out.
#include <isl/ctx.h>
#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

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
