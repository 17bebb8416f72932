//! A first look at a model, which spares most nests that cannot gain the cost of finding that out.

use super::profile::{AccessProfile, Step, access_profiles};
use crate::model::{Result, Scop, Target};
use itertools::Itertools;

pub(crate) fn may_gain(scop: &Scop, target: Target) -> Result<bool> {
    let in_loops = || scop.statements.iter().filter(|statement| statement.depth() > 0);
    let accesses = || -> Result<Vec<AccessProfile>> {
        in_loops().map(|statement| access_profiles(scop, statement)).flatten_ok().try_collect()
    };
    let is_near = |step: &Step| matches!(step, Step::Bytes(bytes) if bytes.abs() < target.line_bytes);
    let jumps = |access: &AccessProfile| {
        !access.is_ours && access.steps.last().is_some_and(|step| *step != Step::Still && !is_near(step))
    };
    // Without vectors or buffers, a nest can only gain by walking through memory in a better order.
    if !target.is_hosted && target.vector_bytes < 8 {
        return Ok(accesses()?.iter().any(|access| jumps(access) && access.steps.iter().any(is_near)));
    }
    // A single loop can only gain by becoming a vector loop, through arrays that it walks along.
    if in_loops().all(|statement| statement.depth() == 1) && in_loops().map(|statement| statement.loops[0]).all_equal()
    {
        return Ok(!accesses()?.iter().any(jumps));
    }
    Ok(true)
}
