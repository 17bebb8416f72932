//! Takes two steps at a time of a loop in which two grids trade places, so that each sweep has pointers of its own.
//!
//! ```text
//! for (t) { sweep(a, b); swap(a, b); }     =>     for (t by 2) { sweep(a, b); sweep(b, a); }
//! ```

use itertools::Itertools;
use polly_analysis::model::has_role;
use polly_llvm::{Analyses, Loop, TypeKind, Unrolled};

/// Whether `of` swaps two pointers around sweeps of two or more dimensions, which could be tiled in time.
pub(super) fn trades_pointers(of: Loop, analyses: Analyses) -> bool {
    let mut pairs = of
        .header()
        .phis()
        .into_iter()
        .filter(|phi| matches!(phi.ty().kind(), TypeKind::Pointer { .. }))
        .tuple_combinations();
    pairs.any(|(a, b)| a.operands().contains(&b.value()) && b.operands().contains(&a.value()))
        && of.sub_loops().iter().any(|inner| !inner.sub_loops().is_empty())
        && of.instructions().all(|inst| has_role(inst, analyses))
}

/// Returns whether the function has changed.
pub(super) fn unroll(of: Loop, analyses: Analyses) -> bool {
    let header = of.header();
    analyses.loop_facts(header).can_copy && analyses.unroll_loop(header, 2, true).0 != Unrolled::No
}
