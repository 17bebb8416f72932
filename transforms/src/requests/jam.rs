//! Unroll-and-jam: on the model, or by LLVM's utility for the nests that the model cannot describe.
//!
//! ```text
//! for (i = 0; i < n; i++)          for (i = 0; i + 1 < n; i += 2)                   // outer
//!   for (j = 0; j < m; j++)   =>     for (j = 0; j < m; j++) { S(i, j); S(i + 1, j); }   // inner
//!     S(i, j);                     for (; i < n; i++)                               // remainder_outer
//!                                    for (j = 0; j < m; j++) S(i, j);               // remainder_inner
//! ```
//!
//! `S(i + 1, j)` now runs before `S(i, j + 1)`. It is legal if no such pair touches one cell, other than to read it.

use polly_analysis::loop_metadata::Attributes;
use polly_analysis::loop_metadata::DEFAULT_JAM_COUNT as DEFAULT_COUNT;
use polly_llvm::Unrolled;

use super::step::{self, Done, Step};
use crate::loop_ids::set_attributes;

pub(super) fn count(attributes: &Attributes) -> Result<u32, String> {
    Ok(step::count(attributes, "unroll_and_jam.count")?.unwrap_or(DEFAULT_COUNT))
}

pub(super) fn apply(mut step: Step) -> Result<Done, String> {
    let inner = match step.subject().sub_loops()[..] {
        [inner] if inner.sub_loops().is_empty() => inner,
        _ => return Err("it does not hold exactly one loop".into()),
    };
    let inner_default = Attributes::of(inner);
    set_attributes(inner, &inner_default.filter(|name| name == "mustprogress").with([step.mark("inner")]));
    step.rotated(inner.header());
    let facts = step.prepare()?;
    let count = count(&step.attributes)?.min(if facts.trip_count > 0 { facts.trip_count } else { u32::MAX });
    step.check_copies(count)?;
    let inner = step.subject().sub_loops()[0];
    let (inner_header, inner_depth) = (inner.header(), inner.depth());

    let result = step.analyses.unroll_and_jam_loop(step.header, count);
    let outer_default = step.inherited([step.flag("unroll_and_jam.disable")]);
    match result {
        Unrolled::No => return Err("LLVM cannot prove it safe".into()),
        Unrolled::Partly => step.pass_on(step.subject(), "outer", &outer_default),
        Unrolled::Fully => {}
    }
    for inner in step.marked("inner") {
        if inner.header() == inner_header {
            // Its promise does not speak of the copies, which belong to different iterations of the outer loop.
            step.pass_on(inner, "inner", &inner_default.filter(|name| name != "parallel_accesses"));
            continue;
        }
        step.pass_on(inner, "remainder_inner", &inner_default);
        // A remainder of at most one iteration is no loop.
        if let Some(outer) = inner.parent().filter(|_| inner.depth() == inner_depth) {
            step.pass_on(outer, "remainder_outer", &outer_default);
        }
    }
    Ok(step.done(format!("by {count}")))
}
