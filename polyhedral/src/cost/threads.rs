//! What threads save.

use super::model::CostModel;
use crate::schedule::{Loop, Tree};

/// Waking a team and waiting for it.
pub(crate) const FORK_CYCLES: f64 = 10_000.0;

/// The cycles that the team of `cost` saves on one run of `tree`, which lies inside `outer`.
pub(super) fn saved<'a>(tree: &'a Tree, outer: &[&'a Loop], cost: &CostModel) -> f64 {
    match tree {
        Tree::Leaf(_) => 0.0,
        Tree::Sequence(parts) => parts.iter().map(|part| saved(part, outer, cost)).sum(),
        Tree::Loop(inner) if inner.is_threaded => {
            let trips = cost.trips(outer, inner);
            let (forks, width) = inner.second_of_wavefront().map_or((1.0, trips), |second| {
                let across = cost.trips(&[outer, &[inner]].concat(), second);
                (trips + across - 1.0, trips * across / (trips + across - 1.0))
            });
            cost.cycles_inside(outer, tree) * (1.0 - 1.0 / width.min(cost.team)) - forks * FORK_CYCLES
        }
        Tree::Loop(inner) => cost.trips(outer, inner) * saved(&inner.body, &[outer, &[inner]].concat(), cost),
    }
}
