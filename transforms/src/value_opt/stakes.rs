//! What a test guards, which says how much it is worth to decide it.

use super::edits::is_truth;
use polly_analysis::graph::reachable;
use polly_analysis::region::is_cold;
use polly_llvm::{Block, Inst, Opcode};

/// Instructions in a block that reports a failure.
const MAX_HANDLER: usize = 8;

/// What a question is about. Most tests that guard a call are ordinary code, and most that guard a trap are redundant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stake {
    Ordinary,
    /// A test that decides about little more than a call.
    Call,
    /// A test that decides about a trap or an exception.
    Trap,
}

impl Stake {
    pub(super) fn of(test: Inst) -> Stake {
        let is_handler = |block: Block| block.instructions().len() <= MAX_HANDLER && first_call(block).is_some();
        if decided(test).any(|block| is_cold(block, 4)) {
            Stake::Trap
        } else if decided(test).any(is_handler) {
            Stake::Call
        } else {
            Stake::Ordinary
        }
    }
}

/// The blocks between which `test` decides, alone or with other tests.
fn decided(test: Inst) -> impl Iterator<Item = Block> {
    let users = reachable([test], |inst| if is_truth(inst) { inst.value().users() } else { Vec::new() });
    users.into_iter().flat_map(Inst::successors)
}

/// The first call with effects, if entering `block` is sure to lead to it.
pub(super) fn first_call(block: Block) -> Option<Inst> {
    let is_call = |inst: &Inst| matches!(inst.opcode(), Opcode::Call | Opcode::Invoke) && inst.may_have_side_effects();
    let is_marker = |inst: &Inst| inst.will_return() && inst.intrinsic_name().is_some();
    let stops = |inst: &Inst| (is_call(inst) && !is_marker(inst)) || inst.may_throw() || !inst.will_return();
    block.instructions().into_iter().find(stops).filter(is_call)
}
