//! Turns isl's sets, functions and expressions into ours.

use super::linear::Linear;
use crate::model::{Error, Op, Result, Scop};
use crate::program::Expr;
use itertools::Itertools;
use polly_isl::{AstBuild, AstExpr, AstOp, Dim, ExprView, PwAff, Set};

/// Knows the parameters by their names.
pub(crate) struct Translator<'a> {
    pub scop: &'a Scop,
    /// The loops around those that isl has generated.
    pub outer_loops: usize,
}

impl<'a> Translator<'a> {
    pub fn new(scop: &'a Scop) -> Self {
        Translator { scop, outer_loops: 0 }
    }

    pub fn expr(&self, expr: &AstExpr) -> Result<Expr> {
        let (op, arguments) = match expr.view()? {
            ExprView::Int(value) => return Ok(Expr::Const(value)),
            ExprView::Name(name) => return self.name(&name),
            ExprView::Op(op, arguments) => (op, arguments),
        };
        let mut operands: Vec<Expr> = arguments.iter().map(|argument| self.expr(argument)).try_collect()?;
        match Op::from_isl(op, &mut operands, Expr::Const(0)) {
            Some(op) => Ok(operands[1..].iter().fold(operands[0].clone(), |all, next| all.with(op, next))),
            None if op == AstOp::Call => Err(Error::Internal("a call inside an expression".into())),
            None => Ok(operands[0].select(&operands[1], &operands[2])),
        }
    }

    /// Parameters never have names of the form `c0`, `o0` or `i0`.
    fn name(&self, name: &str) -> Result<Expr> {
        let numbered = |prefix| name.strip_prefix(prefix).and_then(|digits: &str| digits.parse().ok());
        (self.scop.param_named(name).map(Expr::Param))
            .or_else(|| numbered('c').map(|depth: usize| Expr::Loop(self.outer_loops + depth)))
            .or_else(|| numbered('o').map(Expr::Loop))
            .or_else(|| numbered('i').map(Expr::Coordinate))
            .ok_or_else(|| Error::Internal(format!("the generated code mentions an unknown `{name}`")))
    }

    /// A test of the parameter set `set`, right wherever `known` holds.
    pub fn test(&self, set: &Set, known: &Set) -> Result<Expr> {
        if set.plain_is_universe()? {
            return Ok(Expr::Const(1));
        }
        let set = set.gist(known).coalesce();
        self.expr(&AstBuild::new(&known.intersect(&set.universe_like())).expr_from_set(&set))
    }

    /// A function of the parameters, with any value where it is undefined. `None` if it is so everywhere.
    pub fn value(&self, function: &PwAff) -> Result<Option<Expr>> {
        let function = function.coalesce();
        let defined = function.domain().params();
        (!defined.is_empty()?).then(|| self.expr(&AstBuild::new(&defined).expr_from_pw_aff(&function))).transpose()
    }

    /// A function of a statement's coordinates.
    pub fn function(&self, function: &PwAff) -> Result<Expr> {
        if let Some(linear) = Linear::of_function(self.scop, function)? {
            return Ok(linear.to_expr());
        }
        let depth = function.dim(Dim::In)?;
        let of_params = function.with_inputs_as_params(&(0..depth).map(|dim| format!("i{dim}")).collect_vec());
        self.expr(&AstBuild::new(&of_params.domain().universe_like()).expr_from_pw_aff(&of_params))
    }

    /// Whether a statement's coordinates lie in `set`.
    pub fn membership(&self, set: &Set) -> Result<Expr> {
        self.function(&set.indicator())
    }
}
