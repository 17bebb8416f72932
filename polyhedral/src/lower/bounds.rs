//! The least and greatest values of functions on domains, as expressions in the parameters.
//!
//! They are tight unless a piece of the domain is empty, and mean nothing if all are: what is not accessed may pass or
//! fail a test as it likes.

use super::linear::{Linear, Variable};
use super::polyhedron::{Polyhedron, ends};
use super::translate::Translator;
use crate::model::{ArrayId, Op, Result, Scop, Statement};
use crate::program::Expr;
use itertools::Itertools;
use polly_isl::{Dim, PwAff, Set};

/// The first and the last value.
pub(super) type Ends = (Expr, Expr);

pub(super) struct Bounds<'a> {
    scop: &'a Scop,
    /// What holds once the guard has passed.
    pub facts: Polyhedron,
}

fn joined(all: Vec<Ends>) -> Ends {
    let (lows, highs): (Vec<_>, Vec<_>) = all.into_iter().unzip();
    Expr::extreme(Op::Min, lows).zip(Expr::extreme(Op::Max, highs)).unwrap_or((Expr::Const(0), Expr::Const(-1)))
}

/// Each function that gives a subscript of `array` in `dim`, with its statement.
fn subscripts(scop: &Scop, array: ArrayId, dim: usize) -> Vec<(&Statement, PwAff)> {
    let mut all = Vec::new();
    for statement in scop.users(array) {
        for (_, access) in statement.accesses().filter(|(_, access)| access.array == array) {
            let extra = if dim + 1 == access.subscripts.len() { access.width(scop) - 1 } else { 0 };
            let reaching = |reach: i64| access.subscripts[dim].add(&PwAff::constant(statement.depth(), reach.into()));
            all.extend([0, extra].into_iter().unique().map(|reach| (statement, reaching(reach))));
        }
    }
    all
}

/// The subscripts that the region uses in one dimension of an array.
pub(super) fn subscript_set(scop: &Scop, array: ArrayId, dim: usize) -> Set {
    subscripts(scop, array, dim)
        .iter()
        .fold(Set::empty(1), |all, (user, function)| all.union(&user.domain.apply(&function.to_map())))
}

impl<'a> Bounds<'a> {
    pub fn new(scop: &'a Scop) -> Result<Bounds<'a>> {
        Ok(Bounds { scop, facts: Polyhedron::of_facts(scop)? })
    }

    /// For a set of one dimension, wherever `known` holds.
    pub fn of_set(&self, values: &Set, known: &Set) -> Result<Ends> {
        let translator = Translator::new(self.scop);
        // One pair of ends for each convex piece: their minimum is cheap to compute at run time, and dear in isl.
        let pieces = values.intersect_params(known).remove_divs().coalesce().pieces()?;
        let of_piece = |piece: &Set| Ok(translator.value(&piece.dim_min(0))?.zip(translator.value(&piece.dim_max(0))?));
        Ok(joined(pieces.iter().map(of_piece).filter_map(Result::transpose).collect::<Result<_>>()?))
    }

    /// By elimination. `None` unless the function is linear and the domain convex.
    fn of_linear(&self, function: &PwAff, domain: &Set) -> Result<Option<Ends>> {
        let dims = domain.dim(Dim::Out)?;
        let Some(function) = Linear::of_function(self.scop, function)? else { return Ok(None) };
        let eliminated = |mut points: Polyhedron| {
            let difference = function.combined(1, &Linear::variable(Variable::Loop(0)), -1);
            points = points.with([&difference, &difference.negated()]);
            for dim in (0..dims).rev() {
                points.eliminate(Variable::Coordinate(dim)).filter(|&(_, is_exact)| is_exact)?;
            }
            let (bounds, _) = points.eliminate(Variable::Loop(0))?;
            ends(&self.facts.with(&points.0).needed(bounds))
        };
        Ok(Polyhedron::of(self.scop, domain)?.and_then(eliminated))
    }

    pub fn of_function(&self, function: &PwAff, domain: &Set) -> Result<Ends> {
        self.of_linear(function, domain)?
            .map_or_else(|| self.of_set(&domain.apply(&function.to_map()), &self.scop.facts()), Ok)
    }

    /// For one dimension of an array.
    pub fn of_subscripts(&self, array: ArrayId, dim: usize) -> Result<Ends> {
        let each = subscripts(self.scop, array, dim)
            .into_iter()
            .map(|(user, function)| self.of_linear(&function, &user.domain));
        match each.collect::<Result<Option<_>>>()? {
            Some(all) => Ok(joined(all)),
            None => self.of_set(&subscript_set(self.scop, array, dim), &self.scop.facts()),
        }
    }

    /// The number of values from a counter's first to its last.
    pub fn extent(&self, statement: &Statement, counter: usize) -> Result<Expr> {
        let (low, high) = self.of_function(&PwAff::variable(statement.depth(), counter), &statement.domain)?;
        Ok(high.with(Op::Sub, &low).offset(1).simplified())
    }
}
