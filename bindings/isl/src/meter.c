// Stops isl when a budget is spent. These four functions replace isl's own, as build.rs arranges.
//
// isl would let the next allocation fail, wherever that is, and so take any of thousands of error paths that hardly
// ever run, not all of which are sound. Here the call in progress may finish, and the bindings start no other. Only a
// long call is cut short, by failing its pivots: they are in few places, and no long computation gets by without them.
#include "meter.h"

#include <stdlib.h>

// How far a call may go beyond the budget before its pivots fail.
static const Meter GRACE = {.work = 1000000, .operations = 20000};
// The last resort, for a call that goes on this far without a pivot that may fail.
static const Meter OVERDRAFT = {.work = 10000000, .operations = 200000};

_Thread_local Meter polly_isl_meter = {INT64_MAX, INT64_MAX};
_Thread_local bool polly_isl_needs_pivots;

Meter polly_isl_swap_meter(Meter meter) {
  Meter old = polly_isl_meter;
  polly_isl_meter = meter;
  return old;
}

bool polly_isl_is_spent(void) { return polly_isl_meter.work < 0 || polly_isl_meter.operations < 0; }

static bool may_go_on(isl_ctx *context, Meter overdraft) {
  if (--polly_isl_meter.operations >= -overdraft.operations && polly_isl_meter.work >= -overdraft.work)
    return context;
  isl_ctx_set_error(context, isl_error_quota);
  return false;
}

static void *checked(isl_ctx *context, void *block, size_t bytes) {
  if (!block && bytes)
    isl_ctx_set_error(context, isl_error_alloc);
  return block;
}

// With the allocators replaced, only isl_tab_pivot calls this.
int isl_ctx_next_operation(isl_ctx *context) {
  return may_go_on(context, polly_isl_needs_pivots ? OVERDRAFT : GRACE) ? 0 : -1;
}

void *isl_malloc_or_die(isl_ctx *context, size_t bytes) {
  return may_go_on(context, OVERDRAFT) ? checked(context, malloc(bytes), bytes) : NULL;
}

void *isl_calloc_or_die(isl_ctx *context, size_t count, size_t bytes) {
  return may_go_on(context, OVERDRAFT) ? checked(context, calloc(count, bytes), count * bytes) : NULL;
}

void *isl_realloc_or_die(isl_ctx *context, void *block, size_t bytes) {
  return may_go_on(context, OVERDRAFT) ? checked(context, realloc(block, bytes), bytes) : NULL;
}
