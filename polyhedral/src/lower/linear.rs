//! Linear functions with integer coefficients, outside isl.

use crate::model::{ParamId, Result, Scop};
use crate::program::Expr;
use crate::schedule::Row;
use itertools::Itertools;
use num_integer::Integer;
use polly_isl::{Aff, Dim, PwAff};

/// In the order in which they get their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Variable {
    Param(ParamId),
    Loop(usize),
    Coordinate(usize),
}

/// As a constraint, it says that the function is not negative.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Linear {
    /// Sorted, and none is 0.
    pub terms: Vec<(Variable, i128)>,
    pub constant: i128,
}

impl Linear {
    pub fn variable(variable: Variable) -> Linear {
        Linear { terms: vec![(variable, 1)], constant: 0 }
    }

    pub fn of_row(row: &Row) -> Linear {
        let terms = row.counters().map(|counter| (Variable::Coordinate(counter), row.coefficients[counter].into()));
        Linear { terms: terms.collect(), constant: row.constant.into() }
    }

    /// `None` if `function` has pieces, divisions or very large numbers.
    pub fn of_function(scop: &Scop, function: &PwAff) -> Result<Option<Linear>> {
        let [(_, only)] = &function.pieces()?[..] else { return Ok(None) };
        Linear::of_aff(scop, only)
    }

    pub fn of_aff(scop: &Scop, function: &Aff) -> Result<Option<Linear>> {
        if function.involves_dims(Dim::Div, 0, function.dim(Dim::Div)?)? || function.denominator_val().to_i64() != Ok(1)
        {
            return Ok(None);
        }
        let mut terms = Vec::new();
        for dim in [Dim::Param, Dim::In] {
            for at in 0..function.dim(dim)? {
                let variable = match (function.coefficient_val(dim, at).to_bound()?, dim) {
                    (Some(0), _) => continue,
                    (factor, Dim::In) => factor.map(|factor| (Variable::Coordinate(at), factor)),
                    (factor, _) => scop
                        .param_named(&function.to_pw_aff().domain().param_names()?[at])
                        .map(Variable::Param)
                        .zip(factor),
                };
                let Some(term) = variable else { return Ok(None) };
                terms.push(term);
            }
        }
        terms.sort();
        Ok(function.constant_val().to_bound()?.map(|constant| Linear { terms, constant }).filter(Linear::is_small))
    }

    /// Whether two such functions can be combined without overflow.
    pub fn is_small(&self) -> bool {
        self.constant.abs() < 1 << 62 && self.terms.iter().all(|(_, factor)| factor.abs() < 1 << 30)
    }

    pub fn factor(&self, variable: Variable) -> i128 {
        self.terms.iter().find(|(own, _)| *own == variable).map_or(0, |(_, factor)| *factor)
    }

    /// The term whose variable gets its value last.
    pub fn lead(&self) -> Option<(Variable, i128)> {
        self.terms.last().copied()
    }

    /// `own * self + factor * other`
    pub fn combined(&self, own: i128, other: &Linear, factor: i128) -> Linear {
        let scaled = |of: &Linear, by: i128| of.terms.iter().map(|&(variable, k)| (variable, k * by)).collect_vec();
        let terms = scaled(self, own).into_iter().merge(scaled(other, factor));
        let terms = terms.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) });
        Linear {
            terms: terms.filter(|&(_, k)| k != 0).collect(),
            constant: own * self.constant + factor * other.constant,
        }
    }

    pub fn negated(&self) -> Linear {
        self.combined(-1, &Linear::default(), 0)
    }

    pub fn offset(&self, by: i128) -> Linear {
        Linear { terms: self.terms.clone(), constant: self.constant + by }
    }

    pub fn substituted(&self, variable: Variable, value: &Linear) -> Linear {
        self.combined(1, &value.combined(1, &Linear::variable(variable), -1), self.factor(variable))
    }

    /// The constraint with the same integer points and the least coefficients.
    pub fn tightened(mut self) -> Linear {
        let divisor = self.terms.iter().fold(0, |all, (_, factor)| factor.gcd(&all)).max(1);
        self.terms.iter_mut().for_each(|(_, factor)| *factor /= divisor);
        Linear { constant: self.constant.div_euclid(divisor), ..self }
    }

    /// For a function that [`Linear::is_small`].
    pub fn to_expr(&self) -> Expr {
        let term = |&(variable, factor): &(Variable, i128)| match variable {
            Variable::Param(param) => (Expr::Param(param), factor as i64),
            Variable::Loop(depth) => (Expr::Loop(depth), factor as i64),
            Variable::Coordinate(at) => (Expr::Coordinate(at), factor as i64),
        };
        Expr::linear(self.terms.iter().map(term).chain([(Expr::Const(1), self.constant as i64)]))
    }

    /// The least value that the constraint leaves its lead, or the greatest if the lead's factor is negative.
    pub fn bound(&self) -> Expr {
        let (variable, factor) = self.lead().expect("a bound has a variable");
        let rest = self.substituted(variable, &Linear::default());
        let scaled = if factor > 0 { rest.negated().offset(factor - 1) } else { rest };
        scaled.to_expr().with(crate::model::Op::FloorDiv, &Expr::Const(factor.abs() as i64))
    }

    /// Whether the constraint holds.
    pub fn test(&self) -> Expr {
        let side = |sign: i128| {
            let terms = self.terms.iter().map(|&(variable, k)| (variable, k * sign)).filter(|&(_, k)| k > 0).collect();
            Linear { terms, constant: (self.constant * sign).max(0) }.to_expr()
        };
        side(-1).at_most(&side(1))
    }
}
