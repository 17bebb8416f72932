//! Expressions as polynomials: cancelling terms, and taking an expression apart by what varies.

use super::expr::Expr;
use crate::model::{Op, Polynomial};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

/// An expression as a polynomial in its largest parts that are no sums or products.
struct Expanded {
    atoms: IndexSet<Expr>,
    polynomial: Polynomial<usize>,
}

impl Expanded {
    /// `None` if a coefficient outgrows 64 bits.
    fn of(expr: &Expr) -> Option<Expanded> {
        fn expand(expr: &Expr, atoms: &mut IndexSet<Expr>) -> Option<Polynomial<usize>> {
            let polynomial = match expr {
                Expr::Const(value) => Polynomial::constant((*value).into()),
                Expr::Binary(Op::Add, a, b) => expand(a, atoms)?.plus(&expand(b, atoms)?),
                Expr::Binary(Op::Sub, a, b) => expand(a, atoms)?.minus(&expand(b, atoms)?),
                Expr::Binary(Op::Mul, a, b) => expand(a, atoms)?.times(&expand(b, atoms)?),
                atom => Polynomial::atom(atoms.insert_full(atom.clone()).0),
            };
            Some(polynomial).filter(|own| own.terms().all(|(_, factor)| factor.abs() < 1 << 62))
        }
        let mut atoms = IndexSet::new();
        expand(expr, &mut atoms).map(|polynomial| Expanded { atoms, polynomial })
    }

    fn product(&self, atoms: &[usize]) -> Expr {
        atoms.iter().fold(Expr::Const(1), |all, &atom| all.with(Op::Mul, &self.atoms[atom]))
    }

    fn sum(&self, terms: impl IntoIterator<Item = (Vec<usize>, i128)>) -> Expr {
        Expr::linear(terms.into_iter().map(|(atoms, factor)| (self.product(&atoms), factor as i64)))
    }
}

impl Expr {
    /// The sum of `factor * term`, with what is added first and the constant last.
    pub(crate) fn linear(terms: impl IntoIterator<Item = (Expr, i64)>) -> Expr {
        let ordered = terms.into_iter().sorted_by_key(|(term, factor)| (*term == Expr::Const(1), *factor < 0));
        ordered.fold(Expr::Const(0), |all, (term, factor)| match (&all, factor) {
            (Expr::Const(0), _) | (_, 0..) => all.with(Op::Add, &Expr::Const(factor).with(Op::Mul, &term)),
            _ => all.with(Op::Sub, &Expr::Const(-factor).with(Op::Mul, &term)),
        })
    }

    /// The same value, with like terms gathered.
    #[must_use]
    pub fn simplified(&self) -> Expr {
        let gathered = |own: Expanded| own.sum(own.polynomial.terms().map(|(atoms, factor)| (atoms.to_vec(), factor)));
        Expanded::of(self).map_or_else(|| self.clone(), gathered)
    }

    /// `self - other`, taken into minima and maxima.
    #[must_use]
    pub(crate) fn less(&self, other: &Expr) -> Expr {
        match self {
            Expr::Binary(op @ (Op::Min | Op::Max), a, b) => a.less(other).with(*op, &b.less(other)),
            _ => self.with(Op::Sub, other).simplified(),
        }
    }

    /// The operands of a chain of `op`, or else the expression itself.
    pub(crate) fn terms(&self, op: Op) -> Vec<&Expr> {
        match self {
            Expr::Binary(own, a, b) if *own == op => [a.terms(op), b.terms(op)].concat(),
            _ => vec![self],
        }
    }

    /// `self <= other`, without the comparisons that constants decide.
    #[must_use]
    pub(crate) fn at_most(&self, other: &Expr) -> Expr {
        let compare = |(low, high): (&Expr, &Expr)| match high.less(low) {
            Expr::Const(gap) => Expr::Const((gap >= 0).into()),
            _ => low.with(Op::Le, high),
        };
        Expr::all(self.terms(Op::Max).into_iter().cartesian_product(other.terms(Op::Min)).map(compare))
    }

    /// Whether all of `tests` hold.
    pub(crate) fn all(tests: impl IntoIterator<Item = Expr>) -> Expr {
        tests.into_iter().unique().fold(Expr::Const(1), |all, test| all.with(Op::And, &test))
    }

    /// The least or greatest of `terms`, without those that a constant distance rules out.
    pub(crate) fn extreme(op: Op, terms: impl IntoIterator<Item = Expr>) -> Option<Expr> {
        let mut kept: Vec<Expr> = Vec::new();
        for term in terms.into_iter().flat_map(|term| term.terms(op).into_iter().cloned().collect_vec()) {
            let gap = |known: &Expr| {
                if let Expr::Const(gap) = term.with(Op::Sub, known).simplified() { Some(gap) } else { None }
            };
            match kept.iter().enumerate().find_map(|(at, known)| Some((at, gap(known)?))) {
                Some((at, gap)) if (gap > 0) == (op == Op::Max) => kept[at] = term,
                Some(_) => {}
                None => kept.push(term),
            }
        }
        kept.into_iter().reduce(|all, next| all.with(op, &next))
    }

    /// By how much it grows with `leaf`, if that is the same for all of `leaf`'s values.
    pub(crate) fn stride(&self, leaf: &Expr) -> Option<Expr> {
        let (_, varying) = self.split(&|own| own == leaf)?;
        match &varying[..] {
            [] => Some(Expr::Const(0)),
            [(part, factor)] if part == leaf => Some(factor.clone()),
            _ => None,
        }
    }

    /// Whether it rises (1), falls (-1) or stands still (0) as `leaf` grows, if that is plain to see.
    pub(crate) fn direction(&self, leaf: &Expr) -> Option<i64> {
        match self {
            _ if !self.mentions(leaf) => Some(0),
            Expr::Binary(Op::FloorDiv, a, _) => a.direction(leaf),
            Expr::Binary(op @ (Op::Min | Op::Max | Op::Add | Op::Sub), a, b) => {
                let (a, b) = (a.direction(leaf)?, b.direction(leaf)? * if *op == Op::Sub { -1 } else { 1 });
                (a * b >= 0).then_some((a + b).signum())
            }
            _ => {
                if let Expr::Const(stride) = self.stride(leaf)? {
                    Some(stride.signum())
                } else {
                    None
                }
            }
        }
    }

    /// As `fixed + Σ part * factor`, where only the parts have leaves that `varies` accepts.
    pub(crate) fn split(&self, varies: &impl Fn(&Expr) -> bool) -> Option<(Expr, Vec<(Expr, Expr)>)> {
        let own = Expanded::of(self)?;
        let mut groups: IndexMap<Vec<usize>, Vec<(Vec<usize>, i128)>> = [(Vec::new(), Vec::new())].into();
        for (atoms, factor) in own.polynomial.terms() {
            let (part, rest) = atoms.iter().partition(|&&atom| own.atoms[atom].leaves().into_iter().any(varies));
            groups.entry(part).or_default().push((rest, factor));
        }
        let mut all = groups.into_iter().map(|(part, terms)| (own.product(&part), own.sum(terms)));
        Some((all.next()?.1, all.collect()))
    }
}
