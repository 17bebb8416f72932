//! Distribution by LLVM's pass, which splits the dependence cycles off an innermost loop.
//!
//! ```text
//! for (i = 0; i < n; i++) {        for (i = 0; i < n; i++) a[i + 1] = a[i] * b[i];   // sequential
//!   a[i + 1] = a[i] * b[i];   =>   for (i = 0; i < n; i++) c[i] = d[i] * e[i];       // coincident
//!   c[i] = d[i] * e[i];
//! }
//! ```
//!
//! It is legal if no dependence leads from a later part to an earlier one. Where that rests on arrays not
//! overlapping, a test chooses between the parts and a copy of the loop, the `fallback`.

use itertools::Itertools;
use polly_analysis::loop_metadata::Attributes;

use super::step::{Done, Step};
use crate::loop_ids::set_attributes;

const ROLES: [&str; 3] = ["coincident", "sequential", "fallback"];

pub(super) fn apply(mut step: Step) -> Result<Done, String> {
    if !step.subject().sub_loops().is_empty() {
        return Err("it is not an innermost loop".into());
    }
    step.prepare()?;
    // The pass takes a whole function, so the other loops decline for the while.
    let others = step.analyses.loops(step.function).all().into_iter().filter(|of| of.header() != step.header);
    let others = others.map(|of| (of.header(), of.id())).collect_vec();
    let declining = Attributes::default().with([step.number("distribute.enable", 1, 0)]);
    others.iter().for_each(|&(header, _)| set_attributes(step.loop_at(header), &declining));
    step.show(ROLES.map(|role| step.marking_followup(role)).into_iter().chain([step.number(
        "distribute.enable",
        1,
        1,
    )]));
    if !step.analyses.distribute_loops(step.function).0 {
        return Err("LLVM finds no dependence cycle to split off".into());
    }
    others.iter().for_each(|&(header, id)| step.loop_at(header).set_id(id));

    let parts = step.marked("coincident").len() + step.marked("sequential").len();
    let default = step.inherited([step.number("isdistributed", 32, 1)]);
    for role in ROLES {
        step.marked(role).into_iter().for_each(|result| step.pass_on(result, role, &default));
    }
    Ok(step.done(format!("into {parts} loops")))
}
