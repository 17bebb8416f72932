// Works round faults of isl. build.rs puts each function here in the place of isl's own.
#include "meter.h"

#include <isl_map_private.h>
#include <isl_tab.h>

isl_map *isl_own_map_coalesce(isl_map *map);
isl_int *isl_own_set_wrap_facet(isl_set *set, isl_int *facet, isl_int *ridge);
struct isl_tab *isl_own_tab_compute_reduced_basis(struct isl_tab *tab);

// Coalescing can lose track of its tableaus among many divisions, and then fails one of its own checks. It only
// tidies, so the pieces may stay as they are.
isl_map *isl_map_coalesce(isl_map *map) {
  isl_ctx *context = isl_map_get_ctx(map);
  if (!map || isl_ctx_last_error(context) != isl_error_none)
    return isl_own_map_coalesce(map);
  isl_map *tidied = isl_own_map_coalesce(isl_map_copy(map));
  if (!tidied && isl_ctx_last_error(context) == isl_error_internal) {
    isl_ctx_set_error(context, isl_error_none);
    return map;
  }
  isl_map_free(map);
  return tidied;
}

// Coalescing may wrap a constraint around a piece that has just turned out empty, and isl then follows a null matrix.
// To leave the facet as it is says that there is no such constraint, and the pieces stay apart.
isl_int *isl_set_wrap_facet(isl_set *set, isl_int *facet, isl_int *ridge) {
  return isl_set_plain_is_empty(set) > 0 ? facet : isl_own_set_wrap_facet(set, facet, ridge);
}

// Basis reduction overlooks a row that could not be added, and then pops more from its stack than it pushed.
struct isl_tab *isl_tab_compute_reduced_basis(struct isl_tab *tab) {
  polly_isl_needs_pivots = true;
  tab = isl_own_tab_compute_reduced_basis(tab);
  polly_isl_needs_pivots = false;
  return tab;
}
