//! Writes multiply-adds so that no later pass can change how they round. See [`polly_analysis::fusion`].

use polly_analysis::fusion::{self, MulAdd};
use polly_llvm::{Analyses, Block, Builder, Inst, Opcode, Value};

/// `form` on scalars or vectors, with the other fast-math flags of `original`.
pub(crate) fn build(builder: &Builder, original: Inst, form: MulAdd, [a, b, c]: [Value; 3]) -> Value {
    let flagged = |value: Value| {
        if let Some(inst) = value.as_inst() {
            inst.copy_flags_from(original);
            inst.forbid_contraction();
        }
        value
    };
    let signed = |value: Value, is_negated: bool| if is_negated { builder.fneg(value) } else { value };
    let (a, c) = (signed(a, form.negates_product), signed(c, form.negates_addend));
    if form.is_fused {
        let fma = builder.block().function().module().intrinsic("llvm.fma", &[a.ty()]);
        flagged(builder.call(fma, &[a, b, c]).value())
    } else {
        flagged(builder.binary(Opcode::FAdd, flagged(builder.binary(Opcode::FMul, a, b)), c))
    }
}

/// `a * b` as `fma(a, b, -0.0)`, with the zero hidden so that it stays that.
pub(crate) fn product(builder: &Builder, original: Inst, [a, b]: [Value; 2]) -> Value {
    let fence = builder.block().function().module().intrinsic("llvm.arithmetic.fence", &[a.ty()]);
    let zero = builder.call(fence, &[builder.fneg(a.ty().zero())]).value();
    build(builder, original, MulAdd { is_fused: true, negates_product: false, negates_addend: false }, [a, b, zero])
}

/// Settles every multiply-add of `blocks` in place.
pub(crate) fn settle(blocks: &[Block], analyses: Analyses) {
    let all = || blocks.iter().flat_map(|block| block.instructions());
    let replace = |inst: Inst, by: &dyn Fn(&Builder) -> Value| {
        let builder = Builder::new(inst.ty().context());
        builder.before(inst);
        builder.set_location(inst.location());
        inst.value().replace_all_uses_with(by(&builder));
        inst.erase();
    };
    for inst in all() {
        if let Some((form, operands)) = fusion::mul_add(inst, analyses) {
            replace(inst, &|builder| build(builder, inst, form, operands));
        }
    }
    for inst in all().filter(|&inst| fusion::is_exposed_product(inst, analyses)) {
        replace(inst, &|builder| product(builder, inst, [inst.operand(0), inst.operand(1)]));
    }
    all().filter(|&inst| fusion::is_open(inst)).for_each(Inst::forbid_contraction);
}
