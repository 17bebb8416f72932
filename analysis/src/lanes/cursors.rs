//! Finds the indices that only some iterations advance, as in `if (keep) out[c++] = x` and in Fortran's `where`.

use super::access::Access;
use super::body::{Body, Table};
use super::forms::{Atom, Symbols, is_fixed, number, split};
use crate::graph::{Visited, reachable};
use itertools::Itertools;
use polly_llvm::{Inst, Opcode, TypeKind};

/// A phi of the lane loop's header that gains 1 in the iterations that run one block.
#[derive(Clone, Debug)]
pub struct Cursor {
    /// The addition.
    pub step: Inst,
    /// The accesses at the cursor, all in that block and each the only one to its array.
    pub accesses: Vec<Inst>,
}

pub(super) fn cursor(phi: Inst, body: &Body, accesses: &Table<Inst, Access>, symbols: &Symbols) -> Option<Cursor> {
    let atom = Atom::Data(symbols.values.get_index_of(&phi.value())?);
    let merge = body.next(phi).as_inst().filter(|next| next.opcode() == Opcode::Phi && next.block() != phi.block())?;
    let step =
        merge.operands().into_iter().filter(|&value| value != phi.value()).unique().exactly_one().ok()?.as_inst()?;
    let counts = step.opcode() == Opcode::Add
        && step.operand(0) == phi.value()
        && step.operand(1).as_const_int() == Some(1)
        && (step.has_nsw() || phi.ty().kind() == TypeKind::Int(64));
    (counts && body.cycles.len() == 1 && body.contains(merge) && body.side_exits().next().is_none()).then_some(())?;
    let latch = body.cycles[0].latch;
    let after = reachable([step.block()], |from| if from == latch { Vec::new() } else { body.successors(from) });
    let is_kept = merge.incoming().into_iter().all(|(value, from)| (value == step.value()) == after.contains(&from));
    let is_end = |inst: &Inst| *inst == merge || accesses.contains_key(inst);
    let users =
        |inst: Inst| inst.value().users().into_iter().filter(move |&user| body.contains(user) && !is_end(&inst));
    let (ends, between): (Vec<Inst>, Visited<Inst>) = {
        let all = reachable([phi], users);
        (
            all.iter().copied().filter(|inst| accesses.contains_key(inst)).collect(),
            all.into_iter().filter(|inst| !is_end(inst)).collect(),
        )
    };
    let is_packed = |inst: &Inst| {
        let access = &accesses[inst];
        let follows =
            split(&access.offset, atom).is_some_and(|(size, rest)| size == number(access.bytes) && is_fixed(&rest));
        follows
            && is_fixed(&access.origin)
            && inst.block() == step.block()
            && access.value().as_inst().is_none_or(|value| !between.contains(&value))
            && accesses.values().filter(|other| other.base == access.base).count() == 1
    };
    let is_private = between.iter().skip(1).all(|inst| inst.opcode() != Opcode::Phi && inst.is_speculatable())
        && merge.value().users().into_iter().all(|user| user == phi || !body.contains(user));
    (is_kept && is_private && ends.iter().all(is_packed)).then_some(Cursor { step, accesses: ends })
}
