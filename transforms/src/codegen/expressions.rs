//! Integer expressions, in 64 bits.

use super::Emitter;
use crate::arithmetic::floor_quotient;
use polly_llvm::{IntPredicate, Opcode, Value};
use polly_polyhedral::program::{Expr, Op};

impl Emitter<'_> {
    pub(super) fn constant(&self, value: i64) -> Value {
        self.i64.const_int(value)
    }

    pub(super) fn is_true(&self, number: Value) -> Value {
        self.builder.icmp(IntPredicate::NE, number, self.constant(0))
    }

    /// A bound or condition, which is proved not to overflow.
    pub(super) fn exact(&self, expr: &Expr) -> Value {
        self.evaluate(expr, true)
    }

    /// An address or a value, which may wrap as the source's does.
    pub(super) fn wrapping(&self, expr: &Expr) -> Value {
        self.evaluate(expr, false)
    }

    fn evaluate(&self, expr: &Expr, is_exact: bool) -> Value {
        match expr {
            Expr::Const(value) => self.constant(*value),
            Expr::Param(param) => self.params[param.index()].expect("the guard defines every parameter in use").1,
            Expr::Loop(depth) => self.counters[*depth],
            Expr::Coordinate(_) => unreachable!("an instance's coordinates are filled in first"),
            Expr::Select(condition, then, otherwise) => {
                self.builder.select(self.is_true(self.exact(condition)), self.exact(then), self.exact(otherwise))
            }
            Expr::Binary(op, a, b) => {
                let is_exact = is_exact || !matches!(op, Op::Add | Op::Sub | Op::Mul);
                self.operate(*op, self.evaluate(a, is_exact), self.evaluate(b, is_exact), is_exact)
            }
        }
    }

    pub(super) fn operate(&self, op: Op, a: Value, b: Value, is_exact: bool) -> Value {
        let builder = &self.builder;
        let arithmetic =
            |opcode| if is_exact { builder.binary_nsw(opcode, a, b) } else { builder.binary(opcode, a, b) };
        let compare = |predicate| builder.int_cast(builder.icmp(predicate, a, b), self.i64, false);
        let intrinsic = |name| builder.call(self.module.intrinsic(name, &[self.i64]), &[a, b]).value();
        match op {
            Op::Add => arithmetic(Opcode::Add),
            Op::Sub => arithmetic(Opcode::Sub),
            Op::Mul => arithmetic(Opcode::Mul),
            Op::FloorDiv => floor_quotient(builder, a, b),
            Op::FloorMod => {
                builder.binary(Opcode::Sub, a, builder.binary(Opcode::Mul, floor_quotient(builder, a, b), b))
            }
            Op::Min => intrinsic("llvm.smin"),
            Op::Max => intrinsic("llvm.smax"),
            Op::Eq => compare(IntPredicate::EQ),
            Op::Le => compare(IntPredicate::SLE),
            Op::Lt => compare(IntPredicate::SLT),
            Op::And => builder.binary(Opcode::And, a, b),
            Op::Or => builder.binary(Opcode::Or, a, b),
        }
    }
}
