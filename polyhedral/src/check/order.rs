//! Whether a schedule keeps the order of any two accesses to one cell of which one writes.

use crate::dependence::in_source_order;
use crate::model::{ArrayId, Error, Result, Scop, Slot, StmtId};
use crate::schedule::{Carries, Tree};
use itertools::Itertools;
use polly_isl::Map;
use std::collections::HashSet;

/// Two accesses that a schedule would reorder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Violation {
    /// What both touch.
    pub array: ArrayId,
    /// The access that the source makes first.
    pub first: (StmtId, Slot),
    /// The one that must wait for it.
    pub second: (StmtId, Slot),
}

/// The first pair of accesses whose order `tree` does not keep.
pub fn violation(scop: &Scop, tree: &Tree) -> Result<Option<Violation>> {
    let (tree, order) = (tree.in_lockstep(), tree.statements());
    if !order.iter().sorted().eq(scop.statements.iter().map(|statement| &statement.id).sorted()) {
        return Err(Error::Internal("the schedule does not hold each statement once".into()));
    }
    let facts = scop.facts();
    let touches = scop.statements.iter().map(|statement| (statement, statement.touches(scop, |_| true))).collect_vec();
    for ((first, first_touches), (second, second_touches)) in touches.iter().cartesian_product(&touches) {
        let stays_ahead = order.iter().position(|id| *id == first.id) < order.iter().position(|id| *id == second.id);
        let loops = tree.shared_loops(&[first.id, second.id]);
        let mut seen: Vec<(ArrayId, Map)> = Vec::new();
        for (a, b) in first_touches.iter().cartesian_product(second_touches) {
            if a.array != b.array || !(a.is_write() || b.is_write()) {
                continue;
            }
            let same_cell = a.relation.apply_range(&b.relation.reverse());
            if seen.iter().any(|(array, known)| *array == a.array && known.plain_is_equal(&same_cell) == Ok(true)) {
                continue;
            }
            seen.push((a.array, same_cell.clone()));
            let Some(mut pairs) = in_source_order(scop, first, second, &same_cell.intersect_params(&facts))? else {
                continue;
            };
            let commute = first.id == second.id && a.slot != Slot::Errno && first.reduction().is_some();
            // What holds of a row outside holds further in, where its tiles and its points repeat it.
            let (mut kept, mut forwards, mut level) = (true, HashSet::new(), HashSet::new());
            for schedule_loop in &loops {
                let rows = (&schedule_loop.rows[&first.id], &schedule_loop.rows[&second.id]);
                if level.contains(&rows) {
                    continue;
                }
                let (from, to) = (rows.0.function(), rows.1.function());
                if schedule_loop.carries == Carries::Nothing {
                    kept &= pairs.is_subset(&from.eq_map(&to))?;
                    level.insert(rows);
                    continue;
                }
                kept &= commute || !forwards.insert(rows) || pairs.intersect(&from.gt_map(&to)).is_empty()?;
                // Tiles only group iterations, so a pair may share one however far apart it is.
                if schedule_loop.tile == 1 {
                    pairs = pairs.intersect(&from.eq_map(&to));
                } else if schedule_loop.is_exact {
                    pairs =
                        pairs.intersect(&schedule_loop.iteration(first.id).eq_map(&schedule_loop.iteration(second.id)));
                }
            }
            if !(kept && (stays_ahead || commute || pairs.is_empty()?)) {
                return Ok(Some(Violation { array: a.array, first: (first.id, a.slot), second: (second.id, b.slot) }));
            }
        }
    }
    Ok(None)
}
