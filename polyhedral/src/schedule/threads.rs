//! Decides which loops run on threads.

use super::{Carries, Loop, Style, Tree};
use crate::cost::{CostModel, Target};
use crate::model::{Node, Scop, StmtId};

/// Waking a team and waiting for it.
const FORK_CYCLES: f64 = 10_000.0;
/// The team that the estimates assume.
const TEAM: f64 = 4.0;
/// A lone loop with fewer cycles in an iteration is bound by memory, and gains little.
const COSTLY_ITERATION: f64 = 16.0;

/// Parts of the names of calls that touch no memory, and yet give each thread another result.
const PER_THREAD: [&str; 6] =
    ["threadlocal.address", "thread.pointer", "pthread_self", "thrd_current", "__errno", "__ctype_"];

/// Why `statements` must stay on the calling thread, whatever their dependences.
pub fn can_thread(scop: &Scop, statements: &[StmtId], target: Target) -> Result<(), &'static str> {
    if !target.is_hosted {
        return Err("the function may not call a threading runtime");
    }
    if !target.has_threads {
        return Err("on this processor, threads cannot share the floating-point environment");
    }
    statements.iter().flat_map(|&id| scop.statement(id).body.nodes()).try_for_each(|(_, node)| match node {
        _ if node.sets_errno() => Err("a call in the loop may set errno, and each thread has its own"),
        Node::Op(operation, _) if PER_THREAD.iter().any(|name| operation.name.contains(name)) => {
            Err("the loop takes the address of thread-local data")
        }
        _ => Ok(()),
    })
}

/// Marks the outermost loops that may run on threads and have the work for it. Returns whether there are any.
pub fn choose_threads(scop: &Scop, tree: &mut Tree, cost: &CostModel, is_forced: bool) -> bool {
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
                inner.style = Style::Threaded;
                true
            }
            Tree::Loop(inner) => {
                let around = Loop::new(inner.rows.clone(), inner.tile, Tree::Sequence(Vec::new()));
                self.mark(&mut inner.body, &[outer, &[&around]].concat())
            }
        }
    }

    fn suits(&self, tree: &Tree, outer: &[&Loop]) -> bool {
        let Tree::Loop(inner) = tree else { return false };
        let trips = self.cost.trips(outer, inner);
        let may = inner.carries == Carries::Nothing
            && inner.style == Style::Plain
            && trips > 1.0
            && can_thread(self.scop, &tree.statements(), self.cost.target).is_ok();
        may && (self.is_forced || {
            let cycles = self.cost.cycles_inside(outer, tree);
            let is_costly = outer.is_empty() && self.cost.breakdown(outer, tree).0 >= COSTLY_ITERATION * trips;
            cycles >= 4.0 * FORK_CYCLES && (inner.body.has_loop() || is_costly)
        })
    }
}

/// As [`CostModel::cycles`], with the threaded loops shared among a team.
pub fn cycles_with_threads(tree: &Tree, cost: &CostModel) -> f64 {
    fn saved<'a>(tree: &'a Tree, outer: &[&'a Loop], cost: &CostModel) -> f64 {
        match tree {
            Tree::Leaf(_) => 0.0,
            Tree::Sequence(parts) => parts.iter().map(|part| saved(part, outer, cost)).sum(),
            Tree::Loop(inner) if inner.style == Style::Threaded => {
                let team = cost.trips(outer, inner).min(TEAM);
                (cost.cycles_inside(outer, tree) * (1.0 - 1.0 / team) - FORK_CYCLES).max(0.0)
            }
            Tree::Loop(inner) => cost.trips(outer, inner) * saved(&inner.body, &[outer, &[inner]].concat(), cost),
        }
    }
    let serial = cost.cycles(tree);
    (serial - saved(tree, &[], cost)).max(serial / TEAM)
}
