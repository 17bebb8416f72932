// Works round faults of isl 0.25. build.rs puts each function here in the place of isl's own.
#include "meter.h"

#pragma GCC visibility push(hidden)

typedef struct isl_set isl_set;
typedef struct isl_tab isl_tab;

int isl_set_plain_is_empty(isl_set *set);
void *isl_own_set_wrap_facet(isl_set *set, void *facet, void *ridge);
isl_tab *isl_own_tab_compute_reduced_basis(isl_tab *tab);

// Coalescing may wrap a constraint around a piece that has just turned out empty, and isl then follows a null matrix.
// To leave the facet as it is says that there is no such constraint, and the pieces stay apart.
void *isl_set_wrap_facet(isl_set *set, void *facet, void *ridge) {
  return isl_set_plain_is_empty(set) > 0 ? facet : isl_own_set_wrap_facet(set, facet, ridge);
}

// Basis reduction overlooks a row that could not be added, and then pops more from its stack than it pushed.
isl_tab *isl_tab_compute_reduced_basis(isl_tab *tab) {
  polly_isl_needs_pivots = true;
  tab = isl_own_tab_compute_reduced_basis(tab);
  polly_isl_needs_pivots = false;
  return tab;
}
