//! Integer expressions, in 64 bits.

use super::emitter::Emitter;
use crate::arithmetic;
use polly_llvm::Value;
use polly_polyhedral::program::{Expr, Op};

impl Emitter<'_> {
    pub(super) fn constant(&self, value: i64) -> Value {
        self.i64.const_int(value)
    }

    pub(super) fn is_true(&self, number: Value) -> Value {
        arithmetic::is_true(&self.builder, number)
    }

    /// A bound or condition, which is proved not to overflow.
    pub(super) fn exact(&mut self, expr: &Expr) -> Value {
        self.evaluate(expr, true)
    }

    /// An address or a value, which may wrap as the source's does.
    pub(super) fn wrapping(&mut self, expr: &Expr) -> Value {
        self.evaluate(expr, false)
    }

    fn evaluate(&mut self, expr: &Expr, is_exact: bool) -> Value {
        match expr {
            Expr::Const(value) => self.constant(*value),
            Expr::Param(param) => self.params[param.index()].expect("the guard defines every parameter in use").1,
            Expr::Loop(depth) => self.names.counters[depth],
            Expr::Argument(at) => self.names.arguments[*at],
            Expr::Coordinate(_) => unreachable!("the verifier lets no coordinate pass"),
            Expr::Select(condition, then, otherwise) => {
                let [condition, then, otherwise] = [condition, then, otherwise].map(|part| self.exact(part));
                self.builder.select(self.is_true(condition), then, otherwise)
            }
            Expr::Binary(op, a, b) => {
                let is_exact = is_exact || !matches!(op, Op::Add | Op::Sub | Op::Mul);
                let (a, b) = (self.evaluate(a, is_exact), self.evaluate(b, is_exact));
                let operate = || arithmetic::operate(&self.builder, *op, a, b, is_exact);
                *self.names.computed.entry((*op, a, b, is_exact)).or_insert_with(operate)
            }
        }
    }

    pub(super) fn operate(&self, op: Op, a: Value, b: Value, is_exact: bool) -> Value {
        arithmetic::operate(&self.builder, op, a, b, is_exact)
    }
}
