//! Runs the generated loops without their statements, to see when each instance in a window has its turn.
//!
//! Runs of iterations that cannot reach the window are skipped whole, so large constant bounds cost little.

use super::window::Window;
use crate::model::{ParamId, StmtId};
use crate::program::{Ast, Expr, For, MoveKind};
use std::collections::HashMap;

const MAX_STEPS: usize = 200_000;

/// The parameters, and for each loop that has been entered the range of its counter.
#[derive(Clone)]
pub(super) struct Values<'a> {
    sizes: &'a [(ParamId, i64)],
    counters: Vec<(i128, i128)>,
}

impl<'a> Values<'a> {
    pub fn new(sizes: &'a [(ParamId, i64)]) -> Self {
        Values { sizes, counters: Vec::new() }
    }

    fn set(&mut self, depth: usize, range: (i128, i128)) {
        self.counters.resize(self.counters.len().max(depth + 1), (0, 0));
        self.counters[depth] = range;
    }

    fn range(&self, expr: &Expr) -> Option<(i128, i128)> {
        expr.range(&|leaf| match leaf {
            Expr::Loop(depth) => self.counters[*depth],
            _ => self.of(leaf, &[]).map_or((i64::MIN.into(), i64::MAX.into()), |value| (value.into(), value.into())),
        })
    }

    /// The value for the instance at `point`; `None` on overflow.
    pub fn of(&self, expr: &Expr, point: &[i64]) -> Option<i64> {
        match expr {
            Expr::Const(value) => Some(*value),
            Expr::Param(param) => Some(self.sizes.iter().find(|(id, _)| id == param).map_or(0, |(_, value)| *value)),
            Expr::Loop(depth) => self.counters[*depth].0.try_into().ok(),
            Expr::Coordinate(index) => point.get(*index).copied(),
            Expr::Select(test, a, b) => self.of(if self.of(test, point)? != 0 { a } else { b }, point),
            Expr::Binary(op, a, b) => op.apply(self.of(a, point)?.into(), self.of(b, point)?.into())?.try_into().ok(),
        }
    }
}

pub(super) struct Visit {
    pub step: usize,
    /// The counters of the enclosing tile loops, outermost first.
    pub tiles: Vec<i64>,
}

/// The visit to each point of the window; `None` unless the loops run each exactly once.
pub(super) fn visits(ast: &Ast, statement: StmtId, window: &Window) -> Option<Vec<Visit>> {
    let values = Values::new(&window.sizes);
    let mut run = Run { statement, window, values, tiles: Vec::new(), depth: None, steps: 0, visits: HashMap::new() };
    run.node(ast)?;
    let visits = window.points.iter().map(|point| run.visits.remove(point)).collect();
    if run.visits.is_empty() { visits } else { None }
}

struct Run<'a> {
    statement: StmtId,
    window: &'a Window,
    values: Values<'a>,
    tiles: Vec<i64>,
    /// Within a register block, the counter that it sums over and its value.
    depth: Option<(usize, i64)>,
    steps: usize,
    visits: HashMap<Vec<i64>, Visit>,
}

impl Run<'_> {
    /// The coordinates, if this node runs the statement. A register block's cells are those that it drains.
    fn coordinates<'n>(&self, ast: &'n Ast) -> Option<&'n [Expr]> {
        let is_operand = matches!(ast, Ast::Move(step) if step.kind != MoveKind::Drain);
        let (_, coordinates) = ast.instance().filter(|(id, _)| *id == self.statement && !is_operand)?;
        Some(&coordinates[..self.window.ranges.len()])
    }

    /// Whether `ast` may run an instance in the window, whatever the counter `free` is.
    fn may_reach(&self, ast: &Ast, values: &mut Values, free: Option<usize>) -> bool {
        match ast {
            Ast::For(inner) => {
                let (Some(first), Some(last)) = (values.range(&inner.first), values.range(&inner.last)) else {
                    return true;
                };
                values.set(inner.depth, (first.0, last.1));
                first.0 <= last.1 && self.may_reach(&inner.body, values, free)
            }
            Ast::RegisterBlock(block) => self.may_reach(&block.copy_out, values, Some(block.contraction.depth)),
            Ast::Instance { .. } | Ast::Move(_) => self.coordinates(ast).is_some_and(|coordinates| {
                coordinates.iter().zip(&self.window.ranges).enumerate().all(|(counter, (value, &(low, high)))| {
                    let meets = |(least, most)| least <= i128::from(high) && i128::from(low) <= most;
                    Some(counter) == free || values.range(value).is_none_or(meets)
                })
            }),
            _ => ast.children().into_iter().any(|child| self.may_reach(child, values, free)),
        }
    }

    /// The iterations `from..=to` of a loop that starts at `first`.
    fn iterations(&mut self, inner: &For, first: i128, (from, to): (i128, i128)) -> Option<()> {
        self.steps = Some(self.steps + 1).filter(|&steps| steps < MAX_STEPS)?;
        let counter = |iteration| first + iteration * i128::from(inner.step);
        self.values.set(inner.depth, (counter(from), counter(to)));
        if from > to || !self.may_reach(&inner.body, &mut self.values.clone(), self.depth.map(|(free, _)| free)) {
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

    fn node(&mut self, ast: &Ast) -> Option<()> {
        let value = |expr| self.values.of(expr, &[]);
        match ast {
            Ast::Block(parts) => parts.iter().try_for_each(|part| self.node(part)),
            Ast::If { condition, then, otherwise } => self.node(if value(condition)? != 0 { then } else { otherwise }),
            Ast::IfAlways { then, .. } => self.node(then),
            Ast::For(inner) => {
                let (first, last) = (i128::from(value(&inner.first)?), i128::from(value(&inner.last)?));
                self.iterations(inner, first, (0, (last - first).div_euclid(inner.step.into())))
            }
            Ast::RegisterBlock(block) if block.statement == self.statement => {
                let counter = block.contraction.depth;
                let (first, (low, high)) = (value(&block.rows[0][counter])?, self.window.ranges[counter]);
                for depth in first.max(low)..=(first + value(&block.steps)? - 1).min(high) {
                    self.depth = Some((counter, depth));
                    self.node(&block.copy_out)?;
                }
                self.depth = None;
                Some(())
            }
            _ => {
                let Some(coordinates) = self.coordinates(ast) else { return Some(()) };
                let mut point: Vec<i64> = coordinates.iter().map(value).collect::<Option<_>>()?;
                if let Some((counter, depth)) = self.depth {
                    point[counter] = depth;
                }
                if !point.iter().zip(&self.window.ranges).all(|(value, (low, high))| (low..=high).contains(&value)) {
                    return Some(());
                }
                let visit = Visit { step: self.visits.len(), tiles: self.tiles.clone() };
                self.visits.insert(point, visit).is_none().then_some(())
            }
        }
    }
}
