//! Decides which loops run on threads.

use crate::check::can_be_wavefront;
use crate::cost::{CostModel, FORK_CYCLES};
use crate::model::{Errno, Node, Operation, Scop, StmtId, Target};
use crate::schedule::{Carries, Loop, Tree};

/// A lone loop with fewer cycles in an iteration is bound by memory, and gains little.
const COSTLY_ITERATION: f64 = 16.0;

/// Parts of the names of calls that touch no memory, and yet give each thread another result.
const PER_THREAD: [&str; 6] =
    ["threadlocal.address", "thread.pointer", "pthread_self", "thrd_current", "__errno", "__ctype_"];

/// Why `statements` must stay on the calling thread, whatever their dependences.
pub(super) fn can_thread(scop: &Scop, statements: &[StmtId], target: Target) -> Result<(), &'static str> {
    if !target.is_hosted {
        return Err("the function may not call a threading runtime");
    }
    if !target.has_threads {
        return Err("on this processor, threads cannot share the floating-point environment");
    }
    statements.iter().flat_map(|&id| scop.statement(id).body.nodes()).try_for_each(|(_, node)| match node {
        Node::Op(Operation { errno: Errno::Ordered(_), .. }, _) => {
            Err("calls in the loop may set errno to different values")
        }
        Node::Op(operation, _) if PER_THREAD.iter().any(|name| operation.name.contains(name)) => {
            Err("the loop takes the address of thread-local data")
        }
        _ => Ok(()),
    })
}

/// Marks the outermost loops that may run on threads and have the work for it. Returns whether there are any.
pub(super) fn choose_threads(scop: &Scop, tree: &mut Tree, cost: &CostModel, is_forced: bool) -> bool {
    Chooser { scop, cost, is_forced }.mark(tree, &[])
}

struct Chooser<'a> {
    scop: &'a Scop,
    cost: &'a CostModel,
    is_forced: bool,
}

impl Chooser<'_> {
    fn mark(&self, tree: &mut Tree, outer: &[&Loop]) -> bool {
        let is_chosen = self.suits(tree, outer);
        match tree {
            Tree::Leaf(_) => false,
            Tree::Sequence(parts) => {
                parts.iter_mut().filter_map(|part| self.mark(part, outer).then_some(())).count() > 0
            }
            Tree::Loop(inner) if is_chosen => {
                inner.is_threaded = true;
                true
            }
            Tree::Loop(inner) => {
                let around = inner.alone();
                self.mark(&mut inner.body, &[outer, &[&around]].concat())
            }
        }
    }

    fn suits(&self, tree: &Tree, outer: &[&Loop]) -> bool {
        let Tree::Loop(inner) = tree else { return false };
        let trips = self.cost.trips(outer, inner);
        // Few tiles of columns are needed, and threads further in can share their stage.
        let feeds_stages =
            inner.tile > 1 && inner.rows.len() == 1 && inner.body.loops().iter().any(|own| !own.stages.is_empty());
        // The last two loops over tiles are those of space, and a time loop may have but one tile.
        let is_wavefront = can_be_wavefront(self.scop, inner)
            && inner.second_of_wavefront().is_some_and(
                |second| !matches!(&second.body, Tree::Loop(third) if third.tile > 1 && third.block.is_none()),
            )
            && inner.second_of_wavefront().is_some_and(|second| second.carries != Carries::Nothing);
        let may = (inner.carries == Carries::Nothing || is_wavefront)
            && !inner.is_exact
            && !outer.iter().any(|outer| outer.block.is_some())
            && !feeds_stages
            && trips > 1.0
            && can_thread(self.scop, &tree.statements(), self.cost.target).is_ok();
        may && (self.is_forced || {
            let cycles = self.cost.cycles_inside(outer, tree);
            let is_costly = outer.is_empty() && self.cost.breakdown(outer, tree).0 >= COSTLY_ITERATION * trips;
            cycles >= 4.0 * FORK_CYCLES && (inner.body.has_loop() || is_costly)
        })
    }
}
