//! Shows `memset` and `memcpy` to the analysis as the loops that they mostly were in the source.
//!
//! ```text
//! memset(p, 0, n);     =>     if (n > 0) for (at = 0; at != n; at += 8) *(p + at) = 0;
//! ```
//!
//! The call stays, and is marked so that lanes do without it. Afterwards the loop is cut off again, so it never runs
//! as it is. That the length is a multiple of the cell is a need of its trip count, which the guard tests.

use polly_analysis::lanes::{SPELLED_OUT, block_moves};
use polly_llvm::{Analyses, Block, Builder, Function, Inst, IntPredicate, Opcode, Type, TypeKind, Value};

/// The type in which the function's other accesses see the memory that `call` moves.
fn cell_type(call: Inst) -> Option<Type> {
    let objects: Vec<_> = call.arguments()[..2].iter().map(|pointer| pointer.underlying_object()).collect();
    let mut accesses = call.block().function().blocks().into_iter().flat_map(Block::instructions);
    let other =
        accesses.find(|inst| inst.pointer_operand().is_some_and(|at| objects.contains(&at.underlying_object())))?;
    let ty = if other.opcode() == Opcode::Store { other.operand(0).ty() } else { other.ty() };
    matches!(ty.kind(), TypeKind::Int(16 | 32 | 64) | TypeKind::Float(32 | 64)).then_some(ty)
}

/// Returns the branch that leads to the new loop.
fn spell_out(call: Inst) -> Option<Inst> {
    let (ty, before, [to, from, length, _]) = (cell_type(call)?, call.block(), call.arguments().try_into().ok()?);
    let (function, context, builder) = (before.function(), ty.context(), Builder::new(ty.context()));
    let (bytes, is_copy) = (function.module().store_size(ty), from.ty() == to.ty());
    (is_copy || from.is_null()).then_some(())?;
    let after = before.split_at(call);
    let [entry, body, exit] = ["entry", "body", "exit"].map(|name| function.append_block(&format!("move.{name}")));
    before.terminator()?.erase();
    builder.set_location(call.location());
    builder.at_end(before);
    let branch = builder.cond_br(builder.icmp(IntPredicate::NE, length, length.ty().zero()), entry, after);
    builder.at_end(entry);
    builder.br(body);
    builder.at_end(body);
    let at = builder.phi(length.ty());
    let cell = |base| builder.byte_offset_inbounds(base, at.value());
    let alignment = |base: Value| {
        let step =
            base.gep_parts(function.module()).filter(|step| step.terms.is_empty() && step.constant % bytes as i64 == 0);
        let slot = step.map_or(base, |step| step.base).as_inst().filter(|inst| inst.opcode() == Opcode::Alloca);
        slot.map_or(1, |slot| slot.alignment().min(bytes as u32))
    };
    builder.store(
        if is_copy { builder.load(ty, cell(from), alignment(from)).value() } else { ty.zero() },
        cell(to),
        alignment(to),
    );
    let next = builder.binary_nsw(Opcode::Add, at.value(), length.ty().const_int(bytes as i64));
    at.add_incoming(length.ty().zero(), entry);
    at.add_incoming(next, body);
    builder.cond_br(builder.icmp(IntPredicate::NE, next, length), body, exit);
    builder.at_end(exit);
    builder.br(after);
    call.set_metadata(SPELLED_OUT, Some(context.md_node(&[])));
    Some(branch)
}

pub(crate) fn with_block_moves_as_loops<T>(function: Function, analyses: Analyses, work: impl FnOnce() -> T) -> T {
    let spelled: Vec<_> =
        block_moves(function, analyses).into_iter().filter_map(|call| Some((call, spell_out(call)?))).collect();
    if !spelled.is_empty() {
        analyses.invalidate(function);
    }
    let result = work();
    for (call, branch) in spelled {
        call.set_metadata(SPELLED_OUT, None);
        branch.set_operand(0, function.context().int(1).zero());
    }
    result
}
