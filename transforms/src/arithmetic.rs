//! Integer operations that LLVM has no instruction for.

use polly_llvm::{Builder, Opcode, TypeKind, Value};

/// Division by a positive constant, rounding down.
pub(crate) fn floor_quotient(builder: &Builder, dividend: Value, divisor: Value) -> Value {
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
