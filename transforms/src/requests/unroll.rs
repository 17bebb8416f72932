//! Unrolling.
//!
//! ```text
//! for (i = 0; i < n; i++) S(i);   =>   for (i = 0; i + 1 < n; i += 2) { S(i); S(i + 1); }   // unrolled
//!                                      for (; i < n; i++) S(i);                             // remainder
//! ```
//!
//! Everything runs in the same order as before, so it is legal whenever the body can be copied.

use polly_analysis::loop_metadata::Attributes;
use polly_llvm::{LoopFacts, Unrolled};

use super::step::{self, Done, MAX_BODY, Step};
use crate::loop_ids::set_attributes;

/// Without a count, a loop is unrolled to about this many instructions, and at most [`DEFAULT_COUNT`] times.
const DEFAULT_BODY: usize = 256;
const DEFAULT_COUNT: usize = 8;

pub(super) fn apply(mut step: Step) -> Result<Done, String> {
    let facts = step.prepare()?;
    let count = count(&step, facts)?;
    step.check_copies(count)?;
    let for_innermost = step.attributes.followup_only(step.request, "innermost").unwrap_or_default();
    let inside = step.subject().nest().split_off(1);
    for &inner in inside.iter().filter(|inner| inner.sub_loops().is_empty() && !for_innermost.nodes().is_empty()) {
        set_attributes(inner, &Attributes::of(inner).updated(&for_innermost));
    }

    let (result, remainder) = step.analyses.unroll_loop(step.header, count, facts.trip_multiple % count != 0);
    match result {
        Unrolled::No => return Err("LLVM cannot unroll a loop with this control flow".into()),
        Unrolled::Fully => return Ok(step.done("fully".into())),
        Unrolled::Partly => {}
    }
    let default = step.inherited([step.flag("unroll.disable")]);
    step.pass_on(step.subject(), "unrolled", &default);
    if inside.is_empty() {
        set_attributes(step.subject(), &Attributes::of(step.subject()).updated(&for_innermost));
    }
    if let Some(remainder) = remainder {
        step.pass_on(step.loop_at(remainder), "remainder", &default);
    }
    Ok(step.done(format!("by {count}")))
}

fn count(step: &Step, facts: LoopFacts) -> Result<u32, String> {
    let is_set = |name| step.attributes.flag(name) == Some(true);
    let fits = |count: u32| count > 0 && step.size().saturating_mul(count as usize) <= MAX_BODY;
    let most = if facts.trip_count > 0 { facts.trip_count } else { facts.max_trip_count };
    let count = match step::count(&step.attributes, "unroll.count")? {
        Some(count) => count,
        None if fits(facts.trip_count) || (is_set("unroll.full") && fits(most)) => most,
        // flang's bare `!dir$ unroll` has both `full` and `enable`, and is content with less.
        None if is_set("unroll.enable") => 1 << (DEFAULT_BODY / step.size()).clamp(2, DEFAULT_COUNT).ilog2(),
        None if facts.trip_count > 0 => facts.trip_count,
        None => return Err("full unrolling needs a trip count that is known at compile time".into()),
    };
    Ok(if most > 0 { count.min(most) } else { count })
}
