//! Runs the generated loops without their statements, to see when each instance in a window has its turn.
//!
//! Runs of iterations that cannot reach the window are skipped whole, so large constant bounds cost little.

use super::values::Values;
use super::window::Window;
use crate::lower::{Action, For, Outline};
use crate::model::StmtId;
use crate::program::Expr;
use std::collections::HashMap;

const MAX_STEPS: usize = 200_000;

pub(super) struct Visit {
    pub step: usize,
    /// The counters of the enclosing tile loops, outermost first.
    pub tiles: Vec<i64>,
}

/// The visit to each point of the window; `None` unless the loops run each exactly once.
pub(super) fn visits(outline: &Outline, statement: StmtId, window: &Window) -> Option<Vec<Visit>> {
    let values = Values::new(&window.sizes);
    let mut run = Run { statement, window, values, tiles: Vec::new(), steps: 0, visits: HashMap::new() };
    run.node(outline)?;
    let visits = window.points.iter().map(|point| run.visits.remove(point)).collect();
    if run.visits.is_empty() { visits } else { None }
}

struct Run<'a> {
    statement: StmtId,
    window: &'a Window,
    values: Values<'a>,
    tiles: Vec<i64>,
    steps: usize,
    visits: HashMap<Vec<i64>, Visit>,
}

impl Run<'_> {
    /// The coordinates, if this node runs the statement.
    fn coordinates<'n>(&self, outline: &'n Outline) -> Option<&'n [Expr]> {
        let Outline::Instance(own) = outline else { return None };
        let runs = own.statement == self.statement && matches!(own.action, Action::Run | Action::Staged);
        runs.then(|| &own.coordinates[..self.window.ranges.len()])
    }

    /// Whether `outline` may run an instance in the window.
    fn may_reach(&self, outline: &Outline, values: &mut Values) -> bool {
        match outline {
            Outline::For(inner) => {
                let (Some(first), Some(last)) = (values.range(&inner.first), values.range(&inner.last)) else {
                    return true;
                };
                values.set(inner.depth, (first.0, last.1));
                first.0 <= last.1 && self.may_reach(&inner.body, values)
            }
            Outline::Instance(_) => self.coordinates(outline).is_some_and(|coordinates| {
                coordinates.iter().zip(&self.window.ranges).all(|(value, &(low, high))| {
                    values.range(value).is_none_or(|(least, most)| least <= i128::from(high) && i128::from(low) <= most)
                })
            }),
            _ => outline.children().iter().any(|child| self.may_reach(child, values)),
        }
    }

    /// The iterations `from..=to` of a loop that starts at `first`.
    fn iterations(&mut self, inner: &For, first: i128, (from, to): (i128, i128)) -> Option<()> {
        self.steps = Some(self.steps + 1).filter(|&steps| steps < MAX_STEPS)?;
        let counter = |iteration| first + iteration * i128::from(inner.step);
        self.values.set(inner.depth, (counter(from), counter(to)));
        if from > to || !self.may_reach(&inner.body, &mut self.values.clone()) {
            return Some(());
        }
        if from < to {
            self.iterations(inner, first, (from, from.midpoint(to)))?;
            return self.iterations(inner, first, (from.midpoint(to) + 1, to));
        }
        let outside = self.tiles.len();
        self.tiles.extend(inner.is_tile.then_some(counter(from) as i64));
        self.node(&inner.body)?;
        self.tiles.truncate(outside);
        Some(())
    }

    fn node(&mut self, outline: &Outline) -> Option<()> {
        let value = |expr| self.values.of(expr, &[]);
        match outline {
            Outline::Sequence(_) | Outline::Routine(_) => {
                outline.children().iter().try_for_each(|part| self.node(part))
            }
            Outline::If(test, arms) => self.node(&arms[usize::from(value(test)? == 0)]),
            Outline::Unswitched(parts) => self.node(&parts[1]),
            Outline::For(inner) => {
                let (first, last) = (i128::from(value(&inner.first)?), i128::from(value(&inner.last)?));
                self.iterations(inner, first, (0, (last - first).div_euclid(inner.step.into())))
            }
            _ => {
                let Some(coordinates) = self.coordinates(outline) else { return Some(()) };
                let point: Vec<i64> = coordinates.iter().map(value).collect::<Option<_>>()?;
                if !point.iter().zip(&self.window.ranges).all(|(value, (low, high))| (low..=high).contains(&value)) {
                    return Some(());
                }
                let visit = Visit { step: self.visits.len(), tiles: self.tiles.clone() };
                self.visits.insert(point, visit).is_none().then_some(())
            }
        }
    }
}
