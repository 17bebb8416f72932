//! The operators of integer expressions, as instructions.

use polly_llvm::{Builder, IntPredicate, Opcode, TypeKind, Value};
use polly_polyhedral::Op;

pub(crate) fn is_true(builder: &Builder, number: Value) -> Value {
    builder.icmp(IntPredicate::NE, number, number.ty().zero())
}

/// `is_exact` promises that the result fits its type.
pub(crate) fn operate(builder: &Builder, op: Op, a: Value, b: Value, is_exact: bool) -> Value {
    let arithmetic = |opcode| if is_exact { builder.binary_nsw(opcode, a, b) } else { builder.binary(opcode, a, b) };
    let compare = |predicate| builder.int_cast(builder.icmp(predicate, a, b), a.ty(), false);
    let intrinsic =
        |name| builder.call(builder.block().function().module().intrinsic(name, &[a.ty()]), &[a, b]).value();
    match op {
        Op::Add => arithmetic(Opcode::Add),
        Op::Sub => arithmetic(Opcode::Sub),
        Op::Mul => arithmetic(Opcode::Mul),
        Op::FloorDiv => floor_quotient(builder, a, b),
        Op::FloorMod => builder.binary(Opcode::Sub, a, builder.binary(Opcode::Mul, floor_quotient(builder, a, b), b)),
        Op::Min => intrinsic("llvm.smin"),
        Op::Max => intrinsic("llvm.smax"),
        Op::Eq => compare(IntPredicate::EQ),
        Op::Le => compare(IntPredicate::SLE),
        Op::Lt => compare(IntPredicate::SLT),
        Op::And => builder.binary(Opcode::And, a, b),
        Op::Or => builder.binary(Opcode::Or, a, b),
    }
}

/// Division by a positive constant, rounding down.
fn floor_quotient(builder: &Builder, dividend: Value, divisor: Value) -> Value {
    let ty = dividend.ty();
    let (Some(known @ 1..), TypeKind::Int(bits)) = (divisor.as_const_int(), ty.kind()) else {
        panic!("{divisor} is not a positive constant")
    };
    if known.count_ones() == 1 {
        return builder.binary(Opcode::AShr, dividend, ty.const_int(known.trailing_zeros().into()));
    }
    // For a negative `x`, `floor(x / d)` is `~(~x / d)`.
    let sign = builder.binary(Opcode::AShr, dividend, ty.const_int((bits - 1).into()));
    builder.binary(
        Opcode::Xor,
        builder.binary(Opcode::UDiv, builder.binary(Opcode::Xor, dividend, sign), divisor),
        sign,
    )
}
