//! Recovers the plain nest from a product that is blocked or unrolled by hand, so that it can get blocks of our own.
//!
//! ```text
//! for (J += 32) for (i) for (j in J..J + 32) ..                     =>     for (i) for (j) ..
//! for (j += 2) for (k) { c[j] += x[k] * b[k][j]; c[j + 1] += .. }   =>     for (k) for (j) c[j] += x[k] * b[k][j];
//! ```
//!
//! Copies first become a short loop, and a loop over blocks then merges with the loop within a block.

use crate::check::{Proved, is_over_blocks};
use crate::model::{Loop, Result, Statement};
use itertools::Itertools;

/// A product has three loops. One that is blocked or unrolled has more, or more than one multiplication.
fn may_be_blocked(model: &Proved) -> bool {
    let sums = |statement: &&Statement| {
        let is_updated = |read| statement.body.writes.iter().any(|write| write.access.same_cell(read));
        let stands = statement.body.writes.iter().all(|write| write.access.subscripts.len() < statement.depth());
        statement.depth() >= 3 && stands && statement.reads().any(|(_, read)| is_updated(read))
    };
    let is_free = |own: &Loop| !(own.forbids_unrolling || own.forbids_vectors || own.has_hints);
    let size: usize = model.statements.iter().filter(sums).map(|own| own.reads().count() + own.depth()).sum();
    size > 6 && model.loops.iter().all(is_free)
}

/// `None` if no loop over blocks can go.
pub fn plain_nest(source: &Proved) -> Result<Option<Proved>> {
    if !may_be_blocked(source) {
        return Ok(None);
    }
    let mut model = source.clone();
    for position in (0..model.statements.len()).rev() {
        let mut linked = model.clone();
        let count = linked.split_chain(position);
        if count > 1 && linked.roll(position)? && linked.statements.len() == model.statements.len() {
            model = linked;
        }
    }
    // A block of two dimensions is rolled along each in turn.
    for _ in 0..2 {
        let mut position = 0;
        while position < model.statements.len() {
            model.roll(position)?;
            position += 1;
        }
    }
    let mut blocks = Vec::new();
    for of in model.statements.iter().flat_map(|statement| statement.loops.iter().copied()).unique() {
        blocks.extend(is_over_blocks(&model, of)?.then_some(of));
    }
    Ok((!blocks.is_empty() && model.untile(&blocks)?).then_some(model))
}
