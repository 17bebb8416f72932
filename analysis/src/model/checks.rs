//! The checks that keep LLVM from vectorizing a loop.
//!
//! LLVM copes with a check that leaves the loop and whose index goes up by one: it works out the iteration that
//! would fail, and stops the vector loop short of it. Only the other checks are worth a second copy of the loop.

use crate::region::{is_cold, ordinary_exit, reports_failure};
use polly_llvm::{Block, Inst, Loop, Opcode, Value};

/// How many operations deep an index is followed.
const MAX_LEVELS: u32 = 6;

/// By how much `value` grows in each iteration, if that is plainly a constant.
fn step(value: Value, of: Loop, levels: u32) -> Option<i128> {
    let Some(inst) = value.as_inst().filter(|inst| of.contains(inst.block())) else { return Some(0) };
    let operand = |index| step(inst.operand(index), of, levels.checked_sub(1)?);
    let constant = |inst: Inst| inst.operand(1).as_const_int().filter(|&factor| i32::try_from(factor).is_ok());
    match inst.opcode() {
        Opcode::Phi if inst.block() == of.header() => {
            let next = inst.incoming().into_iter().find(|(_, from)| of.contains(*from))?.0.as_inst()?;
            (next.opcode() == Opcode::Add && next.operand(0) == value).then(|| constant(next))?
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

/// Whether `of` is an innermost loop with a check of an index that stands in the vectorizer's way.
pub(crate) fn has_blocking_check(of: Loop) -> bool {
    let blocks_vectors = |block: Block| {
        let compare = block.terminator()?.condition()?.as_inst().filter(|test| test.opcode() == Opcode::ICmp)?;
        let steps = [step(compare.operand(0), of, MAX_LEVELS)?, step(compare.operand(1), of, MAX_LEVELS)?];
        let is_counted = matches!(steps, [0, 0 | 1] | [1, 0]);
        Some(block.successors().into_iter().any(|next| match of.contains(next) {
            true => reports_failure(next),
            false => !is_counted && is_cold(next, 4) && Some(next) != ordinary_exit(of),
        }))
    };
    of.sub_loops().is_empty() && of.blocks().into_iter().any(|block| blocks_vectors(block) == Some(true))
}
