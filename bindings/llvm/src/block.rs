//! Basic blocks.

use std::{iter, ptr};

use inkwell::llvm_sys::core::*;

use crate::ffi;
use crate::handles::{Block, Function, Handle, Inst, Value};
use crate::mirrors::Opcode;

impl Block {
    /// The block as a branch's operand.
    pub fn value(self) -> Value {
        Value(unsafe { LLVMBasicBlockAsValue(self.0) })
    }

    /// Empty if it has none, as is usual in clang's output.
    pub fn name(self) -> String {
        self.value().name()
    }

    /// The function that holds it.
    pub fn function(self) -> Function {
        Function(unsafe { LLVMGetBasicBlockParent(self.0) })
    }

    fn walk(self) -> impl Iterator<Item = Inst> {
        let after = move |previous| Inst::wrap(unsafe { ffi::prs_next_instruction(self, previous) });
        iter::successors(after(ptr::null_mut()), move |inst| after(inst.0.cast()))
    }

    /// In order, as a snapshot, so the block may be edited during a walk.
    pub fn instructions(self) -> Vec<Inst> {
        self.walk().collect()
    }

    /// Those at its start, in order.
    pub fn phis(self) -> Vec<Inst> {
        self.walk().take_while(|inst| inst.opcode() == Opcode::Phi).collect()
    }

    /// `None` only while the block is being built.
    pub fn terminator(self) -> Option<Inst> {
        Inst::wrap(unsafe { LLVMGetBasicBlockTerminator(self.0) })
    }

    /// One block for each edge, so a block may repeat.
    pub fn successors(self) -> Vec<Block> {
        self.terminator().map(Inst::successors).unwrap_or_default()
    }

    /// One block for each edge, so a block may repeat.
    pub fn predecessors(self) -> Vec<Block> {
        ffi::list(|out| unsafe { ffi::prs_predecessors(self, out) })
    }

    /// Whether a `blockaddress` refers to it.
    pub fn has_address_taken(self) -> bool {
        unsafe { ffi::prs_has_address_taken(self) }
    }

    /// Whether its first instruction after the phis is a landing pad or funclet pad.
    pub fn is_eh_pad(self) -> bool {
        self.walk().find(|inst| inst.opcode() != Opcode::Phi).is_some_and(Inst::is_eh_pad)
    }

    /// Moves `at`, which is no phi, and all after it to a new block, which this one then branches to.
    pub fn split_at(self, at: Inst) -> Block {
        assert!(at.block() == self && at.opcode() != Opcode::Phi && !at.is_eh_pad(), "cannot split at {at}");
        unsafe { ffi::prs_split_block(at) }
    }

    /// Routes all edges from here to `to` through one new block. A loop ID stays on the old branch.
    ///
    /// Edges into an exception pad or out of an `indirectbr` cannot be split.
    pub fn split_edge(self, to: Block) -> Block {
        let is_direct = self.terminator().is_some_and(|branch| branch.opcode() != Opcode::IndirectBr);
        assert!(is_direct && !to.is_eh_pad() && self.successors().contains(&to), "no edge that can be split");
        unsafe { ffi::prs_split_edge(self, to) }
    }
}
