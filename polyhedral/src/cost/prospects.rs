//! A first look at a model, which spares most nests that cannot gain the cost of finding that out.

use super::profile::{AccessProfile, Step, access_profiles};
use crate::model::{Result, Scop, Target};
use itertools::Itertools;

const MANY_STORES: usize = 8;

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
    // The search grows with the square of the statements. Many that each write a cell once, and already walk along
    // their rows, have nothing to repay that with.
    let is_settled = |access: &AccessProfile| {
        let is_in_order =
            matches!(access.steps.last(), Some(Step::Bytes(_) | Step::Still)) || !access.steps.iter().any(is_near);
        access.is_ours || (is_in_order && !(access.is_write && access.steps.contains(&Step::Still)))
    };
    let stores =
        in_loops().filter(|own| own.body.writes.iter().any(|write| !scop.array(write.access.array).is_temporary()));
    let is_large = stores.map(|own| own.loops[0]).counts().values().any(|&count| count > MANY_STORES);
    Ok(!(is_large && accesses()?.iter().all(is_settled)))
}
