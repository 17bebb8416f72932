//! Proposes a new order for the instances. Nothing here is trusted: the checker has the last word.

pub mod directed;
mod edges;
mod fuse;
mod nest;
mod rows;
mod split;
mod threads;
mod tree;
mod wishes;

pub use threads::{can_thread, choose_threads, cycles_with_threads};
pub use tree::{Carries, Loop, Row, Rows, Style, Tree};

use crate::cost::CostModel;
use crate::dependences::Dependence;
use crate::model::Scop;
use crate::{Error, Options, Result};
use edges::Edges;
use itertools::Itertools;
use rows::Freedom;

/// `tree` with each loop told what it carries.
pub fn annotate(tree: Tree, dependences: &[Dependence]) -> Result<Tree> {
    Edges::new(dependences).annotate(tree)
}

/// The cheapest schedule found, which may be no better than the source's.
pub fn propose(scop: &Scop, dependences: &[Dependence], cost: &CostModel, options: &Options) -> Result<Tree> {
    let edges = Edges::new(dependences);
    let attempt = |freedom| {
        let tree = nest::Scheduler { scop, cost, options, freedom }.run(&edges)?;
        fuse::Fuser { scop, cost }.run(edges.annotate(tree)?, &edges, &[])
    };
    let bold = match attempt(Freedom::AnyCounter) {
        Ok(tree) if follows_source_loops(scop, &tree) => return Ok(tree),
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
