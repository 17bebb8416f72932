//! The proof that expressions can be computed in 64 bits.

use super::expr::{Expr, fits};
use crate::model::{Op, Scop};

/// Bounds on the parameters that pass the guard, and on the counters of the loops that have been entered.
pub(crate) struct Ranges<'a> {
    scop: &'a Scop,
    loops: Vec<(i128, i128)>,
}

impl<'a> Ranges<'a> {
    pub fn new(scop: &'a Scop) -> Self {
        Ranges { scop, loops: Vec::new() }
    }

    /// `None` if `expr`, or a part of it, may overflow.
    pub fn of(&self, expr: &Expr) -> Option<(i128, i128)> {
        expr.range(&|leaf| match leaf {
            Expr::Param(param) => self.scop.params[param.index()].limited_range(),
            Expr::Loop(depth) => self.loops[*depth],
            _ => (i64::MIN.into(), i64::MAX.into()),
        })
    }

    /// Sums and products may wrap, as the source's do. What is compared or divided may not.
    pub fn may_only_wrap(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Binary(Op::Add | Op::Sub | Op::Mul, a, b) => self.may_only_wrap(a) && self.may_only_wrap(b),
            other => self.of(other).is_some(),
        }
    }

    /// Enters a loop; `None` if its counter may overflow.
    pub fn enter(&mut self, depth: usize, (first, last): (&Expr, &Expr), step: i64) -> Option<()> {
        let (first, last) = (self.of(first)?, self.of(last)?);
        let counter = (first.0, last.1.max(first.0) + i128::from(step));
        self.loops.resize(self.loops.len().max(depth + 1), counter);
        self.loops[depth] = counter;
        fits(counter).then_some(())
    }
}
