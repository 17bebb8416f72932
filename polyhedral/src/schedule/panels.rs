//! Where a stage's buffer holds each value.
//!
//! The buffer has a *panel* for each block along the axis. A panel holds the block's values side by side, for one
//! depth after another, so the block reads it from front to back.

use super::tree::{Loop, Stage};

/// The three loops that place a stage's values, by their positions among the statement's loops.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Panels {
    /// The tile along the axis that the buffer spans.
    pub span: usize,
    pub block: usize,
    /// The tile along the depth that a panel spans.
    pub depths: usize,
}

impl Panels {
    /// For a stage of the loop at `at` in `path`. `None` unless tiles bound it and are made of whole blocks.
    pub fn new(stage: &Stage, path: &[&Loop], at: usize) -> Option<Panels> {
        let row = |position: usize| &path[position].rows[&stage.statement];
        let tiles =
            |counter: usize, position: usize| path[position].tile > 1 && row(position).as_counter() == Some(counter);
        let (span, depths) = ((0..=at).rfind(|&p| tiles(stage.axis, p))?, (0..=at).rfind(|&p| tiles(stage.depth, p))?);
        let block = (at + 1..path.len()).find(|&p| tiles(stage.axis, p) && path[p].block.is_some())?;
        (row(span) == row(block) && path[span].tile % path[block].tile == 0).then_some(Panels { span, block, depths })
    }
}
