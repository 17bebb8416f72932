//! Undoes the jump threading that gives a counted loop a second exit under a test on data.
//!
//! ```text
//! for (k = m; ; k--) {                               for (k = m; ; k--) {
//!   if (b[k]) { if (!(k > 1)) break; ... }     =>      if (b[k]) { if (k > 1) ... }
//!   if (!(k > 1)) break;                               if (!(k > 1)) break;
//! }                                                  }
//! ```
//!
//! It is legal if the latch makes the same test, does nothing else that can be seen, and hands on the same values.

use polly_llvm::{Analyses, Block, Function, Inst, Loop, Opcode};

/// The comparison by which `block` leaves `of`, and the index of that edge.
fn exit_test(block: Block, of: Loop) -> Option<(Inst, usize)> {
    let end = block.terminator().filter(|end| end.opcode() == Opcode::Br)?;
    let test = end.condition()?.as_inst().filter(|test| test.opcode() == Opcode::ICmp)?;
    Some((test, end.successors().into_iter().position(|next| !of.contains(next))?))
}

/// The blocks that leave `of` just when its latch would, each with the index of its edge and the latch.
fn shortcuts(of: Loop, analyses: Analyses) -> Option<Vec<(Block, usize, Block)>> {
    let [latch] = of.latches()[..] else { return None };
    let (test, edge) = exit_test(latch, of).filter(|_| latch != of.header())?;
    let (function, exit) = (latch.function(), latch.successors()[edge]);
    let (dominators, loops) = (analyses.dominators(function), analyses.loops(function));
    let is_harmless = |inst: &Inst| {
        matches!(inst.opcode(), Opcode::Phi | Opcode::Br) || (inst.is_speculatable() && !inst.may_read_memory())
    };
    let above = dominators.idom(latch).filter(|_| latch.instructions().iter().all(is_harmless))?;
    let is_shortcut = |&block: &Block| {
        let brings =
            |phi: Inst, from: Block| phi.incoming().into_iter().find(|&(_, own)| own == from).map(|(value, _)| value);
        let is_same = |(other, own): (Inst, usize)| {
            let flags = |test: Inst| (test.int_predicate(), test.has_same_sign());
            (own, flags(other), other.operands()) == (edge, flags(test), test.operands())
        };
        block != latch
            && loops.loop_of(block) == Some(of)
            && exit_test(block, of).is_some_and(is_same)
            && block.successors()[edge] == exit
            && !block.successors().contains(&latch)
            && dominators.dominates(above, block)
            && !dominators.dominates(block, latch)
            && exit.phis().into_iter().all(|phi| brings(phi, block) == brings(phi, latch))
    };
    Some(of.blocks().into_iter().filter(is_shortcut).map(|block| (block, edge, latch)).collect())
}

pub(crate) fn merge(function: Function, analyses: Analyses) {
    let all = analyses.loops(function).all().into_iter().filter_map(|of| shortcuts(of, analyses));
    let found: Vec<_> = all.flatten().collect();
    for &(block, edge, latch) in &found {
        // The new block takes this edge's place in the exit's phis, and then goes.
        block.split_edge(block.successors()[edge]);
        block.terminator().expect("it ends in a branch").set_successor(edge, latch);
        // These are for the next iteration, which does not come.
        latch.phis().into_iter().for_each(|phi| phi.add_incoming(phi.ty().poison(), block));
    }
    if !found.is_empty() {
        function.remove_unreachable_blocks();
        analyses.invalidate(function);
    }
}
