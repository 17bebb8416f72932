//! Keeps divisions in new code from raising an exception in lanes that do not exist.
//!
//! ```text
//! fdiv <2 x float> a, b    =>    fdiv a[0], b[0]; fdiv a[1], b[1]
//! ```
//!
//! LLVM pairs the divisions of jammed copies, and its backend then pads the pair with zeros to fill a register.
//! `0 / 0` traps where the source would not. The quotients themselves do not change.

use polly_llvm::{Block, Builder, Function, Inst, Opcode, TypeKind};
use polly_polyhedral::model::{Node, OpClass, Scop};

const MARK: &str = "polly-divides";
const REGISTER_BYTES: u64 = 16;

/// Has [`split_narrow`] look at `function`, if the new code for `scop` divides.
pub(crate) fn watch(function: Function, scop: &Scop) {
    let mut nodes = scop.statements.iter().flat_map(|statement| statement.body.nodes());
    if nodes.any(|(_, node)| matches!(node, Node::Op(operation, _) if operation.class == OpClass::Divide)) {
        mark(function);
    }
}

/// Has [`split_narrow`] look at `function`.
pub(crate) fn mark(function: Function) {
    function.add_attribute(MARK);
}

/// Runs after the vectorizers. Returns whether the function changed.
pub fn split_narrow(function: Function) -> bool {
    if !function.has_attribute(MARK) {
        return false;
    }
    let narrow = |inst: Inst| match (inst.opcode(), inst.ty().kind()) {
        (Opcode::FDiv, TypeKind::Vector { lanes, .. }) if function.module().store_size(inst.ty()) < REGISTER_BYTES => {
            Some((inst, lanes))
        }
        _ => None,
    };
    let found: Vec<_> = function.blocks().into_iter().flat_map(Block::instructions).filter_map(narrow).collect();
    let (context, builder) = (function.context(), Builder::new(function.context()));
    for &(inst, lanes) in &found {
        builder.before(inst);
        builder.set_location(inst.location());
        let quotients = (0..lanes).fold(inst.ty().poison(), |all, lane| {
            let [a, b] =
                [0, 1].map(|at| builder.extract_element(inst.operand(at), context.int(32).const_int(lane.into())));
            builder.insert_element(all, builder.binary(Opcode::FDiv, a, b), lane)
        });
        inst.value().replace_all_uses_with(quotients);
        inst.erase();
    }
    !found.is_empty()
}
