//! Integer expressions of the generated program: loop bounds, addresses and the guard's tests.

use crate::model::{Invariant, Op, ParamId, Result, Scop};
use std::rc::Rc;

/// A 64-bit signed integer. Truth values are 0 and 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A number.
    Const(i64),
    /// A parameter of the region.
    Param(ParamId),
    /// The counter of the enclosing generated loop at this depth.
    Loop(usize),
    /// Within a statement, one of the instance's coordinates.
    Coordinate(usize),
    /// Within a routine, one of its arguments.
    Argument(usize),
    /// An operator with its operands.
    Binary(Op, Rc<Expr>, Rc<Expr>),
    /// The second if the first is not 0, and otherwise the third.
    Select(Rc<Expr>, Rc<Expr>, Rc<Expr>),
}

impl Expr {
    /// `self op other`, folded where constants allow.
    #[must_use]
    pub fn with(&self, op: Op, other: &Expr) -> Expr {
        use {Expr::Const, Op::*};
        let folded = match (op, self, other) {
            (Add, Const(a), Const(b)) => a.checked_add(*b).map(Const),
            (Sub, Const(a), Const(b)) => a.checked_sub(*b).map(Const),
            (Mul, Const(a), Const(b)) => a.checked_mul(*b).map(Const),
            (FloorDiv, Const(a), Const(b)) => a.checked_div_euclid(*b).map(Const),
            (Min, Const(a), Const(b)) => Some(Const(*a.min(b))),
            (Max, Const(a), Const(b)) => Some(Const(*a.max(b))),
            (Eq, Const(a), Const(b)) => Some(Const((a == b).into())),
            (Le, Const(a), Const(b)) => Some(Const((a <= b).into())),
            (Lt, Const(a), Const(b)) => Some(Const((a < b).into())),
            (Mul | And, Const(0), _) | (Mul | And, _, Const(0)) => Some(Const(0)),
            (Or, Const(1), _) | (Or, _, Const(1)) => Some(Const(1)),
            (Add | Or, Const(0), kept) | (Mul | And, Const(1), kept) => Some(kept.clone()),
            (Add | Sub | Or, kept, Const(0)) | (Mul | And | FloorDiv, kept, Const(1)) => Some(kept.clone()),
            (Sub, a, Const(b))
                if *b != i64::MIN && matches!(a, Expr::Binary(Add | Sub, _, last) if matches!(**last, Const(_))) =>
            {
                Some(a.with(Add, &Const(-b)))
            }
            (Add, Expr::Binary(inner @ (Add | Sub), a, first), Const(second)) => match (inner, &**first) {
                (Add, Const(first)) => first.checked_add(*second).map(|sum| a.plus(sum)),
                (_, Const(first)) => second.checked_sub(*first).map(|sum| a.plus(sum)),
                _ => None,
            },
            (Min | Max, a, b) if a == b => Some(a.clone()),
            (Sub, a, b) if a == b => Some(Const(0)),
            (Eq, a, b) if a == b => Some(Const(1)),
            _ => None,
        };
        folded.unwrap_or_else(|| Expr::Binary(op, Rc::new(self.clone()), Rc::new(other.clone())))
    }

    /// `self + constant`
    #[must_use]
    pub fn offset(&self, constant: i64) -> Expr {
        self.with(Op::Add, &Expr::Const(constant))
    }

    fn plus(&self, constant: i64) -> Expr {
        match constant.checked_neg() {
            Some(0) => self.clone(),
            Some(negated @ 1..) => Expr::Binary(Op::Sub, Rc::new(self.clone()), Rc::new(Expr::Const(negated))),
            _ => Expr::Binary(Op::Add, Rc::new(self.clone()), Rc::new(Expr::Const(constant))),
        }
    }

    /// `self ? then : otherwise`
    #[must_use]
    pub fn select(&self, then: &Expr, otherwise: &Expr) -> Expr {
        match self {
            Expr::Const(0) => otherwise.clone(),
            Expr::Const(_) => then.clone(),
            _ if then == otherwise => then.clone(),
            _ => Expr::Select(Rc::new(self.clone()), Rc::new(then.clone()), Rc::new(otherwise.clone())),
        }
    }

    /// 0 if there are none.
    pub fn sum(terms: impl IntoIterator<Item = Expr>) -> Expr {
        terms.into_iter().fold(Expr::Const(0), |all, term| all.with(Op::Add, &term))
    }

    /// An error if a coefficient outgrows 64 bits.
    pub fn from_invariant(invariant: &Invariant) -> Result<Expr> {
        let term = |(params, coefficient): (&[ParamId], i128)| {
            let factor = Expr::Const(i64::try_from(coefficient).map_err(|_| polly_isl::Error::TooLarge)?);
            Ok(params.iter().fold(factor, |all, &param| all.with(Op::Mul, &Expr::Param(param))))
        };
        Ok(Expr::sum(invariant.terms().map(term).collect::<Result<Vec<_>>>()?))
    }

    /// The parameters, counters and constants, from left to right.
    pub fn leaves(&self) -> Vec<&Expr> {
        match self {
            Expr::Binary(_, a, b) => [a.leaves(), b.leaves()].concat(),
            Expr::Select(a, b, c) => [a.leaves(), b.leaves(), c.leaves()].concat(),
            leaf => vec![leaf],
        }
    }

    /// Whether `leaf` is among its leaves.
    pub fn mentions(&self, leaf: &Expr) -> bool {
        match self {
            Expr::Binary(_, a, b) => a.mentions(leaf) || b.mentions(leaf),
            Expr::Select(a, b, c) => a.mentions(leaf) || b.mentions(leaf) || c.mentions(leaf),
            own => own == leaf,
        }
    }

    /// Those among its leaves.
    pub fn params(&self) -> impl Iterator<Item = ParamId> {
        self.leaves().into_iter().filter_map(|leaf| if let Expr::Param(param) = leaf { Some(*param) } else { None })
    }

    /// A statement's expression for the instance at `coordinates`.
    #[must_use]
    pub fn at(&self, coordinates: &[Expr]) -> Expr {
        self.map_leaves(&|leaf| {
            if let Expr::Coordinate(index) = leaf { coordinates[*index].clone() } else { leaf.clone() }
        })
    }

    /// With `by` wherever it has `leaf`.
    #[must_use]
    pub fn replaced(&self, leaf: &Expr, by: &Expr) -> Expr {
        if self.mentions(leaf) {
            self.map_leaves(&|own| if own == leaf { by } else { own }.clone())
        } else {
            self.clone()
        }
    }

    /// This expression with each parameter, counter and constant passed through `change`.
    #[must_use]
    pub fn map_leaves(&self, change: &impl Fn(&Expr) -> Expr) -> Expr {
        match self {
            Expr::Binary(op, a, b) => a.map_leaves(change).with(*op, &b.map_leaves(change)),
            Expr::Select(a, b, c) => a.map_leaves(change).select(&b.map_leaves(change), &c.map_leaves(change)),
            leaf => change(leaf),
        }
    }

    /// Bounds on the value, given bounds on the leaves. `None` if it, or a part of it, may overflow.
    pub fn range(&self, leaf: &impl Fn(&Expr) -> (i128, i128)) -> Option<(i128, i128)> {
        let range = match self {
            Expr::Const(value) => (i128::from(*value), i128::from(*value)),
            Expr::Select(condition, a, b) => {
                let (_, a, b) = (condition.range(leaf)?, a.range(leaf)?, b.range(leaf)?);
                (a.0.min(b.0), a.1.max(b.1))
            }
            Expr::Binary(op, a, b) => op.range(a.range(leaf)?, b.range(leaf)?),
            _ => leaf(self),
        };
        fits(range).then_some(range)
    }

    /// The value, given those of the leaves. `None` on overflow.
    pub fn value(&self, leaf: &impl Fn(&Expr) -> Option<i64>) -> Option<i64> {
        match self {
            Expr::Const(value) => Some(*value),
            Expr::Select(test, a, b) => (if test.value(leaf)? != 0 { a } else { b }).value(leaf),
            Expr::Binary(op, a, b) => op.apply(a.value(leaf)?.into(), b.value(leaf)?.into())?.try_into().ok(),
            _ => leaf(self),
        }
    }

    /// As C-like text, with the model's names for the parameters.
    pub fn display(&self, scop: &Scop) -> String {
        self.text(&|param| scop.params[param.index()].name.clone(), 0)
    }

    pub(super) fn text(&self, name: &dyn Fn(ParamId) -> String, binding: u8) -> String {
        match self {
            Expr::Const(value) => value.to_string(),
            Expr::Param(param) => name(*param),
            Expr::Loop(depth) => format!("c{depth}"),
            Expr::Coordinate(index) => format!("i{index}"),
            Expr::Argument(at) => format!("a{at}"),
            Expr::Select(..) if binding > 1 => format!("({})", self.text(name, 0)),
            Expr::Select(a, b, c) => format!("{} ? {} : {}", a.text(name, 2), b.text(name, 2), c.text(name, 2)),
            Expr::Binary(op, a, b) => op.text(binding, |index, binding| [a, b][index].text(name, binding)),
        }
    }
}

/// Whether every value in the range is a 64-bit signed integer.
pub fn fits((low, high): (i128, i128)) -> bool {
    i64::try_from(low).is_ok() && i64::try_from(high).is_ok()
}
