//! Which multiplications the backend would fuse with an addition, decided on the code as it stands.
//!
//! ```text
//! t = a * b  (contract)          fma(a, b, -c), rounded once, wherever it is computed from now on
//! r = t - c  (contract)    =>
//! ```
//!
//! `llvm.fmuladd` and the `contract` flag leave the choice to later passes, which make it by what they find: a
//! constant operand, a second use or another block each change it. Moved code would thus round differently, so the
//! choice is made here once, by the backend's rules, and new code holds only operations that leave none.

use polly_llvm::{Analyses, Inst, Opcode, TypeKind, Value};

/// How `±(a * b) ± c` is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MulAdd {
    /// It is rounded once, and not after each step.
    pub is_fused: bool,
    /// The product is subtracted.
    pub negates_product: bool,
    /// `c` is subtracted.
    pub negates_addend: bool,
}

/// Whether later passes may fuse `inst` with a neighbour, and the user has not waived exact results.
pub fn is_open(inst: Inst) -> bool {
    inst.allows_contract() && !inst.allows_reassoc()
}

/// `None` where it is not known.
fn has_fma(inst: Inst, analyses: Analyses) -> Option<bool> {
    match inst.ty().element().kind() {
        TypeKind::Float(32 | 64) => Some(analyses.has_fma(inst.block().function(), inst.ty().element())),
        TypeKind::Float(80 | 128) => Some(false),
        _ => None,
    }
}

/// Whether `inst` is a product that the backend might fuse even without its flag, as `clang -ffp-contract=fast` has
/// it do.
pub fn is_exposed_product(inst: Inst, analyses: Analyses) -> bool {
    inst.opcode() == Opcode::FMul
        && is_open(inst)
        && !inst.block().function().is_fortran()
        && has_fma(inst, analyses) == Some(true)
}

/// The multiply-add that ends in `inst`, with its `a`, `b` and `c`.
pub fn mul_add(inst: Inst, analyses: Analyses) -> Option<(MulAdd, [Value; 3])> {
    let has_fma = || has_fma(inst, analyses);
    match inst.opcode() {
        _ if inst.allows_reassoc() => None,
        Opcode::Call if inst.intrinsic_name()? == "llvm.fmuladd" => {
            let form = MulAdd { is_fused: has_fma()?, negates_product: false, negates_addend: false };
            Some((form, inst.arguments().try_into().ok()?))
        }
        Opcode::FAdd | Opcode::FSub if is_open(inst) && has_fma()? => (0..2).find_map(|side| {
            let (product, is_negated) = product(inst, side)?;
            let subtracts = inst.opcode() == Opcode::FSub;
            let (negates_product, negates_addend) = (is_negated != (subtracts && side == 1), subtracts && side == 0);
            let operands = [product.operand(0), product.operand(1), inst.operand(1 - side)];
            Some((MulAdd { is_fused: true, negates_product, negates_addend }, operands))
        }),
        _ => None,
    }
}

/// The multiplication behind one operand of `sum`, if the backend could fuse it, and whether it is negated on the way.
fn product(sum: Inst, side: usize) -> Option<(Inst, bool)> {
    // Instructions are selected one block at a time, and a product that is needed anyway is not computed twice.
    let only_for = |user: Inst, value: Value| {
        let uses = user.operands().into_iter().filter(|&operand| operand == value).count();
        value.as_inst().filter(|inst| inst.block() == sum.block() && uses == 1 && value.users() == [user])
    };
    let operand = only_for(sum, sum.operand(side))?;
    let is_negated = operand.opcode() == Opcode::FNeg;
    let product = if is_negated { only_for(operand, operand.operand(0))? } else { operand };
    // The backend has made a sum of a doubling by the time that it looks for products.
    let doubles =
        product.opcode() == Opcode::FMul && product.operand(1).as_const_float().is_some_and(|c| c.abs() == 2.0);
    (product.opcode() == Opcode::FMul && product.allows_contract() && !doubles).then_some((product, is_negated))
}
