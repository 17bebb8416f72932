//! A first look at a model, which spares most nests that cannot gain the cost of finding that out.

use crate::model::{Access, Scop, Statement};
use crate::{Result, Target};
use itertools::Itertools;
use polly_isl::Dim;

/// Whether the innermost loop takes the access to another cache line each time.
fn jumps(scop: &Scop, statement: &Statement, access: &Access, target: Target) -> Result<bool> {
    let (Some(layout), Some(innermost)) = (scop.array(access.array).layout(), statement.depth().checked_sub(1)) else {
        return Ok(false);
    };
    for (subscript, stride) in access.subscripts.iter().zip(&layout.strides) {
        for (_, piece) in subscript.pieces()? {
            let Some(step) = piece.coefficient_val(Dim::In, innermost).to_bound()?.filter(|&step| step != 0) else {
                continue;
            };
            let bytes = stride.as_constant().filter(|&bytes| bytes != 0).and_then(|bytes| bytes.checked_mul(step));
            if bytes.is_none_or(|bytes| bytes.abs() >= target.line_bytes.into()) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn any_jumps<'a>(scop: &Scop, statements: impl Iterator<Item = &'a Statement>, target: Target) -> Result<bool> {
    let accesses = statements.flat_map(|statement| statement.accesses().map(move |(_, access)| (statement, access)));
    accesses
        .map(|(statement, access)| jumps(scop, statement, access, target))
        .process_results(|mut all| all.any(|jumps| jumps))
}

pub(crate) fn may_gain(scop: &Scop, target: Target) -> Result<bool> {
    let in_loops = || scop.statements.iter().filter(|statement| statement.depth() > 0);
    // Without vectors or buffers, a nest can only gain by walking through memory in a better order.
    if !target.is_hosted && target.vector_bytes < 8 {
        return any_jumps(scop, in_loops().filter(|statement| statement.depth() > 1), target);
    }
    // A single loop can only gain by becoming a vector loop, through arrays that it walks along.
    if in_loops().all(|statement| statement.depth() == 1) && in_loops().map(|statement| statement.loops[0]).all_equal()
    {
        return Ok(!any_jumps(scop, in_loops(), target)?);
    }
    Ok(true)
}
