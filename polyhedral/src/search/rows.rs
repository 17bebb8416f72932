//! Finds a loop that a whole group of statements can share, given the row of its heaviest one.
//!
//! ```text
//! for (j...) {                          for (k...) {
//!   for (k < j) a[j] -= a[k] * b;         a[k] /= d;
//!   a[j] /= d;                   =>       for (j > k) a[j] -= a[k] * b;
//! }                                     }
//! ```
//!
//! Here the update's row is `k`, and the division, which has no `k`, takes its own `j`. Each other statement
//! tries its counters in turn, and then a constant shift. The loop is legal if no dependence runs backwards in it.

use super::edges::{Edge, Edges};
use crate::model::{Result, Scop, Statement, StmtId};
use crate::schedule::{Row, Rows};
use itertools::Itertools;
use std::collections::HashMap;

/// Choices tried for one loop before giving up.
const MAX_ATTEMPTS: u32 = 100;
/// A statement further behind than this is better off in a loop of its own.
const MAX_SHIFT: i64 = 16;

/// How far a loop may depart from those of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Freedom {
    /// Only a source loop that holds the whole group.
    SourceLoops,
    AnyCounter,
}

struct Search<'a> {
    edges: Vec<&'a Edge>,
    choices: Vec<(StmtId, Vec<Row>)>,
    distances: HashMap<(usize, Row, Row), Option<i64>>,
    attempts: u32,
}

/// Rows for `group` with `row` for `lead`. `fixed` gives the counters that outer loops have taken.
pub(super) fn shared_loop(
    scop: &Scop,
    group: &[StmtId],
    (lead, row): (&Statement, Row),
    edges: &Edges,
    freedom: Freedom,
    fixed: impl Fn(StmtId) -> u32,
) -> Result<Option<Rows>> {
    let mut choices = vec![(lead.id, vec![row.clone()])];
    let counter = row.counters().next_back();
    for other in group.iter().filter(|&&id| id != lead.id).map(|&id| scop.statement(id)) {
        let same_loop = counter.filter(|&counter| counter < lead.shared_loops(other));
        let own = (0..other.depth()).rev().sorted_by_key(|counter| fixed(other.id) >> counter & 1);
        let counters = match (same_loop, freedom) {
            (Some(_), _) => vec![same_loop],
            (None, Freedom::SourceLoops) => return Ok(None),
            (None, Freedom::AnyCounter) => own.map(Some).chain([None]).collect(),
        };
        choices.push((other.id, counters.into_iter().map(|counter| Row::new(other.depth(), counter)).collect()));
    }
    let rows = first_legal(choices, edges)?;
    Ok(rows.filter(|rows| freedom == Freedom::AnyCounter || rows.values().all(|row| row.constant == 0)))
}

/// One of its `choices` for each statement, shifted so that no dependence runs backwards.
pub(super) fn first_legal(choices: Vec<(StmtId, Vec<Row>)>, edges: &Edges) -> Result<Option<Rows>> {
    Search { edges: edges.binding().collect(), choices, distances: HashMap::new(), attempts: 0 }
        .extend(&mut Rows::new())
}

impl Search<'_> {
    fn extend(&mut self, chosen: &mut Rows) -> Result<Option<Rows>> {
        let Some(shifted) = self.shifted(chosen)? else { return Ok(None) };
        let Some((id, rows)) = self.choices.get(chosen.len()).cloned() else { return Ok(Some(shifted)) };
        for row in rows {
            self.attempts += 1;
            if self.attempts > MAX_ATTEMPTS {
                break;
            }
            chosen.insert(id, row);
            let found = self.extend(chosen)?;
            chosen.pop();
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// `rows` with the least delays that make every distance among them non-negative, by Bellman and Ford.
    fn shifted(&mut self, rows: &Rows) -> Result<Option<Rows>> {
        let mut limits = Vec::new();
        for (index, edge) in self.edges.iter().enumerate() {
            let (Some(from), Some(to)) = (rows.get(&edge.source), rows.get(&edge.sink)) else { continue };
            let key = (index, from.clone(), to.clone());
            let known = self.distances.get(&key).copied();
            let least = known.map_or_else(|| edge.least_distance(from, to), Ok)?;
            self.distances.insert(key, least);
            let Some(least) = least else { return Ok(None) };
            limits.push((edge.source, edge.sink, least));
        }
        let mut delays: HashMap<StmtId, i64> = rows.keys().map(|&id| (id, 0)).collect();
        while let Some(&(source, sink, least)) = limits.iter().find(|(a, b, least)| delays[b] - delays[a] + least < 0) {
            let delay = delays[&source] - least;
            if delay > MAX_SHIFT {
                return Ok(None);
            }
            delays.insert(sink, delay);
        }
        Ok(Some(
            rows.iter().map(|(id, row)| (*id, Row { constant: row.constant + delays[id], ..row.clone() })).collect(),
        ))
    }
}
