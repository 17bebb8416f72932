//! A convex domain as a list of inequalities, from which the kernel takes its loop bounds and edge tests.

use super::expr::Translator;
use super::{Expr, Op};
use crate::Result;
use polly_isl::{Dim, Set};

/// Inclusive ends of a range.
pub(super) type Ends = (Expr, Expr);

/// `rest + Σ coefficient·x >= 0`, where the `x` are the kernel's row, column and depth.
#[derive(Clone)]
struct Inequality {
    rest: Expr,
    coefficients: [i64; 3],
}

#[derive(Clone)]
pub(super) struct Constraints(Vec<Inequality>);

impl Inequality {
    /// Its greatest or least value on `ranges`, leaving out the variable `except`.
    fn extreme(&self, ranges: &[Ends; 3], greatest: bool, except: Option<usize>) -> Expr {
        let terms = (0..3).filter(|&at| Some(at) != except && self.coefficients[at] != 0).map(|at| {
            let end = if (self.coefficients[at] > 0) == greatest { &ranges[at].1 } else { &ranges[at].0 };
            Expr::Const(self.coefficients[at]).with(Op::Mul, end)
        });
        Expr::sum([self.rest.clone()].into_iter().chain(terms))
    }
}

impl Constraints {
    /// The shadow of `domain` with only the `kept` ones of the three `counters` in it, at the given coordinates.
    /// `None` if that is no plain polyhedron.
    pub fn new(
        translator: &Translator,
        domain: &Set,
        counters: [usize; 3],
        kept: [bool; 3],
        at: &[Expr],
    ) -> Result<Option<Self>> {
        let dropped = counters.into_iter().zip(kept).filter(|(_, kept)| !kept);
        let exact = dropped.fold(domain.clone(), |set, (counter, _)| {
            set.project_out(Dim::Out, counter, 1).insert_dims(Dim::Out, counter, 1)
        });
        let shadow = exact.remove_divs().remove_redundancies().coalesce();
        if shadow.piece_count()? != 1 || !shadow.is_subset(&exact)? {
            return Ok(None);
        }
        let mut at = at.to_vec();
        counters.iter().for_each(|&counter| at[counter] = Expr::Const(0));
        let mut all = Vec::new();
        for function in shadow.inequalities()? {
            let [row, column, depth] = counters.map(|counter| function.coefficient_val(Dim::In, counter).to_i64());
            let coefficients = [row?, column?, depth?];
            // The enclosing loops have seen to the others.
            if coefficients != [0; 3] {
                all.push(Inequality { rest: translator.function(&function.to_pw_aff())?.at(&at), coefficients });
            }
        }
        Ok(Some(Constraints(all)))
    }

    #[must_use]
    pub fn filter(&self, keep: impl Fn([bool; 3]) -> bool) -> Constraints {
        Constraints(self.0.iter().filter(|each| keep(each.coefficients.map(|c| c != 0))).cloned().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn hold(&self, ranges: &[Ends; 3], somewhere: bool) -> Expr {
        let tests = self.0.iter().map(|each| Expr::Const(0).with(Op::Le, &each.extreme(ranges, somewhere, None)));
        tests.fold(Expr::Const(1), |all, test| all.with(Op::And, &test))
    }

    pub fn hold_throughout(&self, ranges: &[Ends; 3]) -> Expr {
        self.hold(ranges, false)
    }

    /// False only if no point of `ranges` satisfies them.
    pub fn may_hold(&self, ranges: &[Ends; 3]) -> Expr {
        self.hold(ranges, true)
    }

    /// The part of `within` for the variable `own` in which its inequalities hold for all of the other ranges.
    pub fn range(&self, own: usize, ranges: &[Ends; 3], within: Option<&Ends>) -> Option<Ends> {
        self.bounds(own, ranges, within, false)
    }

    /// The part of `within` outside which they hold for no point of the other ranges.
    pub fn possible_range(&self, own: usize, ranges: &[Ends; 3], within: &Ends) -> Ends {
        self.bounds(own, ranges, Some(within), true).expect("`within` bounds it")
    }

    fn bounds(&self, own: usize, ranges: &[Ends; 3], within: Option<&Ends>, somewhere: bool) -> Option<Ends> {
        let (mut low, mut high) = within.cloned().unzip();
        for each in self.0.iter().filter(|each| each.coefficients[own] != 0) {
            let (rest, factor) =
                (each.extreme(ranges, somewhere, Some(own)), Expr::Const(each.coefficients[own].abs()));
            let bound = rest.with(Op::FloorDiv, &factor);
            let (end, op, bound) = match each.coefficients[own] > 0 {
                true => (&mut low, Op::Max, Expr::Const(0).with(Op::Sub, &bound)),
                false => (&mut high, Op::Min, bound),
            };
            *end = Some(end.as_ref().map_or(bound.clone(), |known| known.with(op, &bound)));
        }
        low.zip(high)
    }
}
