//! Turns most regions of ordinary code away before any domain is built.
//!
//! Nearly all of them have a loop that ends on data, or a store through an index that is data. To see that takes only
//! the value in question, whereas the model would first work through every block before it.

use crate::region::Region;
use crate::rejection::Rejection;
use crate::values::Values;
use polly_llvm::{Analyses, Opcode};
use polly_polyhedral::Options;

/// Passing proves nothing.
pub(crate) fn screen(region: &Region, analyses: Analyses, options: &Options) -> Result<(), Rejection> {
    // The model numbers its parameters in the order in which it meets them, so it starts afresh.
    let mut values = Values::new(region, analyses, options);
    for &block in region.blocks.iter().filter(|&&block| block != region.exit) {
        for next in region.exits(block) {
            let taken = match region.blocks.contains(&next) {
                true if region.successors(block).len() == 1 => continue,
                true => values.branch(block, next),
                false => values.failure(block, next),
            };
            taken.map_err(|cause| region.blame_branch(block, cause))?;
        }
    }
    for store in region.all_instructions().filter(|inst| inst.opcode() == Opcode::Store) {
        values.value(store.operand(1), store.block()).map_err(|cause| region.blame_store(store, cause))?;
    }
    Ok(())
}
