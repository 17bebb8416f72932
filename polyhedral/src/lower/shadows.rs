//! A statement's domain in terms of the counters of its new loops, sorted by the loop that must see to each constraint.

use super::linear::{Linear, Variable};
use super::polyhedron::Polyhedron;
use crate::model::{Op, Statement};
use crate::program::Expr;
use crate::schedule::Loop;
use itertools::Itertools;

#[derive(Clone)]
pub(super) struct Shadows {
    /// The statement's counters.
    counters: Vec<Linear>,
    /// What must hold of the parameters, and then the bounds of each loop.
    pub levels: Vec<Vec<Linear>>,
    /// Each iteration of at least this many loops that meets their bounds has an instance.
    exact_from: usize,
}

/// The value of `variable` at which `equality` is 0. Its factor there is 1 or -1.
fn solved(equality: &Linear, variable: Variable) -> Linear {
    Linear::variable(variable).combined(1, equality, -equality.factor(variable))
}

impl Shadows {
    /// `domain` has a coordinate for each counter, and then for each exact tile of `path`. `None` unless the loops'
    /// counters give the statement's without a division.
    pub fn new(statement: &Statement, domain: &Polyhedron, path: &[&Loop]) -> Option<Shadows> {
        let row = |at: usize| Linear::of_row(&path[at].rows[&statement.id]);
        let counter = |at: usize| Linear::variable(Variable::Loop(at));
        let exact = path.iter().positions(|each| each.is_exact && each.tile > 1).enumerate();
        let names = exact.map(|(index, at)| {
            counter(at).combined(1, &Linear::variable(Variable::Coordinate(statement.depth() + index)), -1)
        });
        let points = (0..path.len()).filter(|&at| path[at].tile == 1).map(|at| counter(at).combined(1, &row(at), -1));
        let fixed = domain.0.iter().filter(|each| domain.0.contains(&each.negated())).cloned();
        let mut values: Vec<(Variable, Linear)> = Vec::new();
        let resolve = |function: &Linear, values: &[(Variable, Linear)]| {
            values.iter().try_fold(function.clone(), |all, (own, value)| {
                Some(all.substituted(*own, value)).filter(Linear::is_small)
            })
        };
        let mut constraints = domain.0.clone();
        for equality in names.chain(points).chain(fixed) {
            let open = resolve(&equality, &values)?;
            match open.terms.iter().rfind(|(own, factor)| matches!(own, Variable::Coordinate(_)) && factor.abs() == 1) {
                Some(&(variable, _)) => values.push((variable, solved(&open, variable))),
                None => constraints.extend([open.negated(), open]),
            }
        }
        for at in (0..path.len()).filter(|&at| path[at].tile > 1) {
            // A tile that is made of whole smaller ones need only bound these.
            let is_part = |inner: &usize| {
                path[*inner].tile > 1 && path[at].tile % path[*inner].tile == 0 && row(*inner) == row(at)
            };
            let (inside, size) = match (at + 1..path.len()).find(is_part) {
                Some(inner) => (counter(inner), path[at].tile / path[inner].tile),
                None => (row(at), path[at].tile),
            };
            let offset = inside.combined(1, &counter(at), -i128::from(size));
            constraints.extend([offset.negated().offset(i128::from(size) - 1), offset]);
        }
        let known = |function: &Linear| {
            resolve(function, &values).filter(|own| !matches!(own.lead(), Some((Variable::Coordinate(_), _))))
        };
        let counters = (0..statement.depth())
            .map(|at| known(&Linear::variable(Variable::Coordinate(at))))
            .collect::<Option<_>>()?;
        let mut left: Polyhedron = constraints.iter().map(known).collect::<Option<_>>()?;
        let (mut levels, mut exact_from) = (Vec::new(), 0);
        for at in (0..path.len()).rev() {
            let (bounds, is_exact) = left.eliminate(Variable::Loop(at))?;
            exact_from = exact_from.max(if is_exact { 0 } else { at + 1 });
            levels.push(bounds);
        }
        levels.push(left.0);
        levels.reverse();
        Some(Shadows { counters, levels, exact_from })
    }

    /// The shadow on the first `loops`, in which the other counters are 0. `None` if it may have too many points.
    pub fn truncated(mut self, loops: usize) -> Option<Shadows> {
        self.levels.truncate(loops + 1);
        self.counters.iter_mut().for_each(|each| each.terms.retain(|&(own, _)| own < Variable::Loop(loops)));
        (self.exact_from <= loops).then_some(self)
    }

    /// The constraints that the first `loops` and the parameters must meet.
    pub fn outside(&self, loops: usize) -> impl Iterator<Item = &Linear> {
        self.levels[..=loops].iter().flatten()
    }

    /// The statement's counters and the iterations of `tiles`, inside `path`.
    pub fn coordinates(&self, statement: &Statement, tiles: &[&Loop], path: &[&Loop]) -> Vec<Expr> {
        let counters = self.counters.iter().map(Linear::to_expr).collect_vec();
        let iteration = |tile: &&Loop| {
            let row = &tile.rows[&statement.id];
            let computed = || Linear::of_row(row).to_expr().at(&counters).with(Op::FloorDiv, &Expr::Const(tile.tile));
            path.iter()
                .position(|own| own.tile == tile.tile && own.rows[&statement.id] == *row)
                .map_or_else(computed, Expr::Loop)
        };
        counters.iter().cloned().chain(tiles.iter().map(iteration)).collect()
    }
}
