//! What threads save.

use super::model::CostModel;
use crate::schedule::{Loop, Tree};

/// Waking a team and waiting for it.
pub(crate) const FORK_CYCLES: f64 = 10_000.0;
/// The team that the estimates assume.
const TEAM: f64 = 4.0;
/// As [`CostModel::cycles`], with the threaded loops shared among a team.
pub(crate) fn cycles_with_threads(tree: &Tree, cost: &CostModel) -> f64 {
    fn saved<'a>(tree: &'a Tree, outer: &[&'a Loop], cost: &CostModel) -> f64 {
        match tree {
            Tree::Leaf(_) => 0.0,
            Tree::Sequence(parts) => parts.iter().map(|part| saved(part, outer, cost)).sum(),
            Tree::Loop(inner) if inner.is_threaded => {
                let team = cost.trips(outer, inner).min(TEAM);
                (cost.cycles_inside(outer, tree) * (1.0 - 1.0 / team) - FORK_CYCLES).max(0.0)
            }
            Tree::Loop(inner) => cost.trips(outer, inner) * saved(&inner.body, &[outer, &[inner]].concat(), cost),
        }
    }
    let serial = cost.cycles(tree);
    (serial - saved(tree, &[], cost)).max(serial / TEAM)
}
