//! What a block means, as two schedules of plain loops.
//!
//! ```text
//! block of 4 i        in lockstep:  for (I) for (j) for (i in I) S(i, j);
//!   for (j) S(i, j)   in turn:      for (I) for (i in I) for (j) S(i, j);
//! ```
//!
//! The first is what is checked and priced. The second is where lowering starts, and what the edges run. It is legal
//! whenever the first is, since no dependence runs backwards along a tile's row.

use super::tree::{Carries, Loop, Tree};
use itertools::Itertools;
use std::borrow::Cow;

impl Loop {
    /// The loop over the points of this block, around `body`.
    fn points(&self, body: Tree, carries: Carries) -> Tree {
        let rows = body.statements().into_iter().map(|id| (id, self.rows[&id].clone())).collect();
        Loop { block: self.block, carries, ..Loop::new(rows, 1, body) }.into()
    }
}

impl Tree {
    /// The schedule with a loop over each block's points just around its statements.
    pub fn in_lockstep(&self) -> Cow<'_, Tree> {
        fn expanded(tree: &Tree, blocks: &[&Loop]) -> Tree {
            let parts = if let Tree::Sequence(parts) = tree { &parts[..] } else { std::slice::from_ref(tree) };
            Tree::sequence(parts.chunk_by(|a, b| !a.has_loop() && !b.has_loop()).map(|run| match run {
                [Tree::Loop(inner)] => {
                    let blocks = blocks.iter().copied().chain(inner.block.map(|_| &**inner)).collect_vec();
                    inner.around(expanded(&inner.body, &blocks)).into()
                }
                _ => {
                    let statements = Tree::sequence(run.to_vec());
                    blocks.iter().rev().fold(statements, |body, block| block.points(body, Carries::Cycle))
                }
            }))
        }
        let has_blocks = self.loops().iter().any(|inner| inner.block.is_some());
        if has_blocks { Cow::Owned(expanded(self, &[])) } else { Cow::Borrowed(self) }
    }

    /// The schedule with a loop over each block's points just inside it. Lanes come last among those of nested blocks.
    pub(crate) fn in_turn(&self) -> Tree {
        fn expanded(tree: &Tree, waiting: &[&Loop]) -> Tree {
            match tree {
                Tree::Loop(inner) if inner.block.is_some() && waiting.iter().all(|outer| outer.has_lanes()) => {
                    inner.around(expanded(&inner.body, &[waiting, &[inner]].concat())).into()
                }
                _ if !waiting.is_empty() => {
                    waiting.iter().fold(expanded(tree, &[]), |body, block| block.points(body, block.carries))
                }
                Tree::Loop(inner) => inner.around(expanded(&inner.body, &[])).into(),
                Tree::Sequence(parts) => Tree::sequence(parts.iter().map(|part| expanded(part, &[]))),
                Tree::Leaf(_) => tree.clone(),
            }
        }
        expanded(self, &[])
    }
}
