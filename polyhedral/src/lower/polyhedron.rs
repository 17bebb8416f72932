//! Convex sets as lists of constraints: Fourier-Motzkin elimination, and a quick search for proofs.
//!
//! Loop nests have few constraints, with few variables each, and this takes a hundredth of isl's time for them.

use super::linear::{Linear, Variable};
use crate::model::{Op, ParamId, Result, Scop};
use crate::program::Expr;
use itertools::Itertools;
use polly_isl::Set;

/// Elimination may square the number of constraints, so it gives up beyond this many.
const MAX_CONSTRAINTS: usize = 120;
/// The steps that one search for a proof may take.
const FUEL: u32 = 200;

/// No two of its constraints differ in just their constants.
#[derive(Clone, Debug, Default)]
pub(super) struct Polyhedron(pub Vec<Linear>);

impl FromIterator<Linear> for Polyhedron {
    fn from_iter<I: IntoIterator<Item = Linear>>(constraints: I) -> Polyhedron {
        let mut all = Polyhedron::default();
        constraints.into_iter().for_each(|each| all.add(each));
        all
    }
}

/// What a lower and an upper bound on one variable say together about the others.
pub(super) fn shadow(low: &Linear, high: &Linear, variable: Variable) -> Linear {
    low.combined(-high.factor(variable), high, low.factor(variable))
}

impl Polyhedron {
    /// `None` unless `set` is one piece, without divisions or very large numbers.
    pub fn of(scop: &Scop, set: &Set) -> Result<Option<Polyhedron>> {
        if set.piece_count()? != 1 || !set.remove_divs().plain_is_equal(set)? {
            return Ok(None);
        }
        set.inequalities()?.iter().map(|each| Linear::of_aff(scop, each)).collect()
    }

    /// Some of what holds of the parameters once the guard has passed.
    pub fn of_facts(scop: &Scop) -> Result<Polyhedron> {
        let facts = scop.facts().remove_divs();
        let hull = if facts.piece_count()? > 1 { facts.simple_hull().to_set().remove_divs() } else { facts };
        let known = if hull.piece_count()? == 1 { hull.inequalities()? } else { Vec::new() };
        let mut all: Polyhedron =
            known.iter().filter_map(|each| Linear::of_aff(scop, each).transpose()).try_collect()?;
        for (at, param) in scop.params.iter().enumerate().filter(|(_, param)| param.is_affine) {
            let (value, (low, high)) = (Linear::variable(Variable::Param(ParamId::new(at))), param.limited_range());
            all.add(value.offset(-low));
            all.add(value.negated().offset(high));
        }
        Ok(all)
    }

    pub fn add(&mut self, constraint: Linear) {
        let constraint = constraint.tightened();
        match self.0.iter_mut().find(|known| known.terms == constraint.terms) {
            Some(known) => known.constant = known.constant.min(constraint.constant),
            None if constraint.terms.is_empty() && constraint.constant >= 0 => {}
            None => self.0.push(constraint),
        }
    }

    pub fn with<'a>(&self, more: impl IntoIterator<Item = &'a Linear>) -> Polyhedron {
        let mut all = self.clone();
        more.into_iter().for_each(|each| all.add(each.clone()));
        all
    }

    /// Takes out the bounds on `variable`, and leaves the shadow. Also says whether each integer point of the shadow is
    /// sure to come from one. `None` if it grows too large.
    pub fn eliminate(&mut self, variable: Variable) -> Option<(Vec<Linear>, bool)> {
        let bounds = self.0.extract_if(.., |each| each.factor(variable) != 0).collect_vec();
        let (lows, highs): (Vec<_>, Vec<_>) = bounds.iter().partition(|each| each.factor(variable) > 0);
        let mut is_exact = true;
        for (low, high) in lows.into_iter().cartesian_product(highs) {
            is_exact &= low.factor(variable) == 1 || high.factor(variable) == -1;
            self.add(Some(shadow(low, high, variable)).filter(Linear::is_small)?);
        }
        (self.0.len() <= MAX_CONSTRAINTS).then_some((bounds, is_exact))
    }

    /// `true` only if `goal` holds at each of its integer points.
    pub fn implies(&self, goal: &Linear) -> bool {
        self.proves(goal.clone(), &mut { FUEL })
    }

    /// Replaces the goal's lead by one of its bounds, until a constant is left.
    fn proves(&self, goal: Linear, fuel: &mut u32) -> bool {
        let goal = goal.tightened();
        let Some((variable, factor)) = goal.lead() else { return goal.constant >= 0 };
        if *fuel == 0 || !goal.is_small() {
            return false;
        }
        *fuel -= 1;
        // The latest bounds are the tightest, as a rule.
        self.0.iter().rev().any(|known| {
            let own = known.lead().filter(|&(lead, own)| lead == variable && own * factor > 0);
            own.is_some_and(|(_, own)| {
                self.proves(goal.combined(own.abs(), known, -factor.abs()).offset(own.abs() - 1), fuel)
            })
        })
    }

    /// Those of `constraints` that do not follow from this and the others.
    pub fn needed(&self, constraints: impl IntoIterator<Item = Linear>) -> Vec<Linear> {
        let mut kept = Polyhedron::from_iter(constraints).0;
        for at in (0..kept.len()).rev() {
            let own = kept.remove(at);
            if !self.with(&kept).implies(&own) {
                kept.insert(at, own);
            }
        }
        kept
    }
}

/// The first and last value that `bounds` leave their common lead. `None` if it is open at one end.
pub(super) fn ends(bounds: &[Linear]) -> Option<(Expr, Expr)> {
    let side = |sign: i128| bounds.iter().filter(move |each| each.lead().is_some_and(|(_, factor)| factor * sign > 0));
    Expr::extreme(Op::Max, side(1).map(Linear::bound)).zip(Expr::extreme(Op::Min, side(-1).map(Linear::bound)))
}
