//! Natural loops and dominators.

use std::iter;

use crate::ffi;
use crate::handles::{Block, Dominators, Handle, Inst, Location, Loop, LoopInfo, Metadata};

impl LoopInfo {
    /// The outermost loops, in program order.
    pub fn top_level(self) -> Vec<Loop> {
        ffi::list(|out| unsafe { ffi::prs_top_level_loops(self, out) })
    }

    /// Every loop, each before those inside it.
    pub fn all(self) -> Vec<Loop> {
        self.top_level().into_iter().flat_map(Loop::nest).collect()
    }

    /// The innermost loop around a block.
    pub fn loop_of(self, block: Block) -> Option<Loop> {
        Loop::wrap(unsafe { ffi::prs_loop_of(self, block) })
    }
}

impl Loop {
    /// The one block by which it is entered.
    pub fn header(self) -> Block {
        unsafe { ffi::prs_loop_header(self) }
    }

    /// The header first, and the blocks of inner loops included.
    pub fn blocks(self) -> Vec<Block> {
        ffi::list(|out| unsafe { ffi::prs_loop_blocks(self, out) })
    }

    /// With those of inner loops, block by block.
    pub fn instructions(self) -> impl Iterator<Item = Inst> {
        self.blocks().into_iter().flat_map(Block::instructions)
    }

    /// Only those directly inside it.
    pub fn sub_loops(self) -> Vec<Loop> {
        ffi::list(|out| unsafe { ffi::prs_sub_loops(self, out) })
    }

    /// This loop and those inside it, outer ones first.
    pub fn nest(self) -> Vec<Loop> {
        iter::once(self).chain(self.sub_loops().into_iter().flat_map(Loop::nest)).collect()
    }

    /// The loop directly around it.
    pub fn parent(self) -> Option<Loop> {
        Loop::wrap(unsafe { ffi::prs_loop_parent(self) })
    }

    /// 1 for an outermost loop.
    pub fn depth(self) -> usize {
        iter::successors(Some(self), |inner| inner.parent()).count()
    }

    /// Blocks of inner loops count too.
    pub fn contains(self, block: Block) -> bool {
        unsafe { ffi::prs_loop_contains(self, block) }
    }

    /// The blocks that branch back to the header, each once.
    pub fn latches(self) -> Vec<Block> {
        let mut latches = Vec::new();
        for block in self.header().predecessors() {
            if self.contains(block) && !latches.contains(&block) {
                latches.push(block);
            }
        }
        latches
    }

    /// The `llvm.loop` node, if all latches agree on one.
    pub fn id(self) -> Option<Metadata> {
        Metadata::wrap(unsafe { ffi::prs_loop_id(self) })
    }

    /// Sets `llvm.loop` on every latch; `None` removes it.
    pub fn set_id(self, id: impl Into<Option<Metadata>>) {
        let id = id.into();
        for branch in self.latches().into_iter().filter_map(Block::terminator) {
            branch.set_metadata("llvm.loop", id);
        }
    }

    /// Where the loop starts in the source.
    pub fn location(self) -> Option<Location> {
        // flang names no line in a loop's id, and LLVM would then take that of whatever comes before the loop.
        let of_test = || {
            let ends = self.latches().into_iter().chain([self.header()]).filter_map(Block::terminator);
            let tests = ends.filter(|end| end.successors().into_iter().any(|next| !self.contains(next)));
            tests.filter_map(|test| test.location()).find(|at| at.line() != 0)
        };
        let stated = self.id().and_then(|id| id.operands().into_iter().flatten().find_map(Metadata::as_location));
        stated.or_else(of_test).or_else(|| Location::wrap(unsafe { ffi::prs_loop_location(self) }))
    }
}

impl Dominators {
    /// A block dominates itself, and every block dominates an unreachable one.
    pub fn dominates(self, a: Block, b: Block) -> bool {
        unsafe { ffi::prs_dominates(self, a, b) }
    }

    /// The immediate dominator. `None` for the entry and for unreachable blocks.
    pub fn idom(self, block: Block) -> Option<Block> {
        Block::wrap(unsafe { ffi::prs_idom(self, block) })
    }

    /// Whether some path leads to it from the entry.
    pub fn is_reachable(self, block: Block) -> bool {
        unsafe { ffi::prs_is_reachable(self, block) }
    }
}
