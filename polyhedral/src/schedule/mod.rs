//! Proposes a new order for the instances. Nothing here is trusted: the checker has the last word.

pub mod directed;
mod edges;
mod fuse;
mod jam;
mod kernels;
mod nest;
mod rows;
mod split;
mod threads;
mod time;
mod tree;
mod wishes;

pub use edges::Edges;
pub use fuse::obeys_fusion_option;
pub use kernels::split_updates;
pub use threads::{can_thread, choose_threads, cycles_with_threads};
pub use time::{is_tiled_in_time, least_grid, tile_time};
pub use tree::{Carries, Loop, Row, Rows, Style, Tree};

use crate::cost::CostModel;
use crate::model::Scop;
use crate::{Error, Fusion, Options, Result};
use itertools::Itertools;
use rows::Freedom;

/// `tree` with loops unrolled and jammed where that pays.
pub fn jam(scop: &Scop, tree: Tree, edges: &Edges, cost: &CostModel, factor: Option<u32>) -> Result<Tree> {
    jam::Jammer { scop, cost, factor }.run(tree, edges, &[])
}

/// The cheapest schedule found, which may be no better than the source's.
pub fn propose(scop: &Scop, edges: &Edges, cost: &CostModel, options: &Options) -> Result<Tree> {
    let fusion = options.fusion();
    let schedule = |freedom, options: &Options| {
        let tree = nest::Scheduler { scop, cost, options, freedom }.run(edges)?;
        fuse::Fuser { scop, cost, fusion }.run(edges.annotate(tree)?, edges, &[])
    };
    let attempt = |freedom| -> Result<Tree> {
        let tree = schedule(freedom, options)?;
        if fusion != Some(Fusion::Max) {
            return Ok(tree);
        }
        // Nests with unlike tiles cannot be joined.
        let untiled = schedule(freedom, &Options { tiling: false, ..options.clone() })?;
        let bodies = |tree: &Tree| tree.loops().iter().filter(|inner| inner.is_innermost()).count();
        Ok(if bodies(&untiled) < bodies(&tree) { untiled } else { tree })
    };
    let bold = match attempt(Freedom::AnyCounter) {
        Ok(tree) if tree.has_kernel() || follows_source_loops(scop, &tree) => return Ok(tree),
        Ok(tree) => Some(tree),
        Err(Error::Declined(_)) => None,
        Err(error) => return Err(error),
    };
    let modest = match attempt(Freedom::SourceLoops) {
        Err(Error::Declined(_)) => edges.annotate(Tree::source(scop))?,
        other => other?,
    };
    Ok(bold.filter(|bold| cost.cycles(bold) < 0.9 * cost.cycles(&modest)).unwrap_or(modest))
}

/// Whether each loop that statements of one source nest share is a loop of that nest.
fn follows_source_loops(scop: &Scop, tree: &Tree) -> bool {
    match tree {
        Tree::Leaf(_) => true,
        Tree::Sequence(parts) => parts.iter().all(|part| follows_source_loops(scop, part)),
        Tree::Loop(inner) => {
            let mut nests = inner.rows.keys().map(|&id| scop.statement(id).loops.first());
            let mut loops = inner.rows.iter().map(|(&id, row)| row.as_counter().map(|c| scop.statement(id).loops[c]));
            (!nests.all_equal() || loops.all_equal()) && follows_source_loops(scop, &inner.body)
        }
    }
}
