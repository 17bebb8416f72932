//! How integers and addresses move from one iteration to the next, as far as a glance at the IR tells.

use polly_llvm::{Inst, Loop, Opcode, Value};

/// How many operations deep a value is followed.
const MAX_LEVELS: u32 = 6;

/// By how much `value` grows in each iteration, if that is plainly a constant.
pub(crate) fn plain_step(value: Value, of: Loop) -> Option<i128> {
    step(value, of, MAX_LEVELS)
}

fn step(value: Value, of: Loop, levels: u32) -> Option<i128> {
    let Some(inst) = value.as_inst().filter(|inst| of.contains(inst.block())) else { return Some(0) };
    let of_part = |part: Value| step(part, of, levels.checked_sub(1)?);
    let operand = |index| of_part(inst.operand(index));
    let constant = |inst: Inst| inst.operand(1).as_const_int().filter(|&factor| i32::try_from(factor).is_ok());
    match inst.opcode() {
        Opcode::Phi if inst.block() == of.header() => {
            let (_, step) = crate::values::start_and_step(inst, |block| of.contains(block))?;
            step.terms.is_empty().then_some(step.constant)
        }
        Opcode::GetElementPtr => {
            let gep = value.gep_parts(inst.block().function().module())?;
            let add =
                |sum: i128, &(index, scale): &(Value, i64)| sum.checked_add(of_part(index)?.checked_mul(scale.into())?);
            gep.terms.iter().try_fold(of_part(gep.base)?, add)
        }
        Opcode::Add => operand(0)?.checked_add(operand(1)?),
        Opcode::Or if inst.is_disjoint() => operand(0)?.checked_add(operand(1)?),
        Opcode::Sub => operand(0)?.checked_sub(operand(1)?),
        Opcode::Xor if constant(inst) == Some(-1) => operand(0)?.checked_neg(),
        Opcode::Mul => operand(0)?.checked_mul(constant(inst)?),
        Opcode::Shl => operand(0)?.checked_mul(2_i128.checked_pow(constant(inst)?.try_into().ok()?)?),
        Opcode::SExt | Opcode::ZExt | Opcode::Trunc | Opcode::Freeze => operand(0),
        _ => None,
    }
}

/// Whether all the inner loops of `nest` plainly walk along their arrays, in steps of less than `line_bytes`.
pub(crate) fn walks_in_order(nest: Loop, line_bytes: i64) -> bool {
    let walks = |inner: Loop| {
        let is_near = |pointer| plain_step(pointer, inner).is_some_and(|step| step.unsigned_abs() < line_bytes as u128);
        inner.instructions().filter_map(Inst::pointer_operand).all(is_near)
    };
    nest.nest().into_iter().skip(1).all(walks)
}
