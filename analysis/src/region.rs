//! A run of sibling loops with the blocks between them, and the shape of its control flow.
//!
//! A region is entered from its first loop's preheader and ends in its last loop's exit block, of which only the
//! phis belong to it. Any other edge out is a *side exit*, which the guard must rule out. Edges in from the side
//! do not matter: they lead to the original loops. A block that reports a failed check and then carries on, as a
//! sanitizer's does, is no part of the region, so the edge to it is a side exit too.

use crate::graph::reachable;
use crate::rejection::{BranchKind, Cause, Reason, Rejection};
use indexmap::IndexSet;
use itertools::Itertools;
use polly_llvm::{Block, Dominators, Inst, Loop, LoopInfo, Opcode, Value};
use std::collections::{HashMap, HashSet};

/// A run of sibling loops and the blocks between them, with one way in and one ordinary way out.
#[derive(Clone, Debug)]
pub struct Region {
    /// The block before the first loop, which is not part of the region.
    pub preheader: Block,
    /// The block after the last loop. Only its phis belong to the region.
    pub exit: Block,
    /// Each comes after its predecessors, back edges aside, and each loop's blocks are together. `exit` is last.
    pub blocks: IndexSet<Block>,
    /// By block index: the headers of the region's loops around it, outermost first.
    nests: Vec<Vec<Block>>,
    /// By block index: its immediate dominator on paths from the preheader.
    dominators: Vec<usize>,
    /// By block index: the position of its start. Instructions, and then the block's end, follow.
    starts: Vec<usize>,
    positions: HashMap<Inst, usize>,
}

/// Whether a block only leads to a trap, an exception or the end of the program.
pub fn is_cold(block: Block, steps: u32) -> bool {
    match block.terminator().map(|end| (end.opcode(), end.successors())) {
        Some((Opcode::Unreachable | Opcode::Resume, _)) => true,
        Some((Opcode::Br | Opcode::Invoke, next)) if steps > 0 => is_cold(next[0], steps - 1),
        _ => block.is_eh_pad(),
    }
}

/// Whether a block reports a failure: it has a call with effects that a sanitizer has added or that is `cold`.
pub(crate) fn reports_failure(block: Block) -> bool {
    block.instructions().into_iter().any(|inst| {
        let is_rare = || {
            inst.metadata("nosanitize").is_some() || inst.callee().is_some_and(|callee| callee.has_attribute("cold"))
        };
        matches!(inst.opcode(), Opcode::Call | Opcode::Invoke) && inst.may_write_memory() && is_rare()
    })
}

/// The blocks of `of` that can run without any failure being reported. All of them, if no run of it avoids that.
pub(crate) fn working_blocks(of: Loop) -> Vec<Block> {
    let all = of.blocks();
    let quiet: HashSet<Block> = all.iter().copied().filter(|&block| !reports_failure(block)).collect();
    let Some(exit) = ordinary_exit(of).filter(|_| quiet.len() < all.len()) else { return all };
    let ending = reachable([exit], |block| block.predecessors().into_iter().filter(|from| quiet.contains(from)));
    let working = reachable([of.header()], |block| {
        block.successors().into_iter().filter(|next| quiet.contains(next) && ending.contains(next))
    });
    let is_whole =
        |each: Loop| !working.contains(&each.header()) || each.latches().iter().all(|latch| working.contains(latch));
    let is_usable = ending.contains(&of.header()) && of.nest().into_iter().all(is_whole);
    all.into_iter().filter(|block| !is_usable || working.contains(block)).collect()
}

/// Whether `block` belongs to a Windows exception handler, in which every call must name that handler.
pub(crate) fn is_in_funclet(block: Block, dominators: Dominators) -> bool {
    let above = std::iter::successors(Some(block), |&block| dominators.idom(block)).filter(|block| block.is_eh_pad());
    let mut pads = above.filter_map(|block| block.instructions().into_iter().find(|inst| inst.is_eh_pad()));
    pads.any(|pad| {
        let returns = |from: Block| {
            let is_return = |end: &Inst| matches!(end.opcode(), Opcode::CatchRet | Opcode::CleanupRet);
            from.terminator().filter(is_return).is_some_and(|end| end.operand(0) == pad.value())
        };
        let inside = || reachable([pad.block()], |from| if returns(from) { Vec::new() } else { from.successors() });
        matches!(pad.opcode(), Opcode::CatchPad | Opcode::CleanupPad) && inside().contains(&block)
    })
}

/// The only block that enters the loop, if it leads nowhere else.
pub fn preheader(of: Loop) -> Option<Block> {
    let entering = of.header().predecessors().into_iter().filter(|&block| !of.contains(block)).exactly_one().ok()?;
    (entering.successors().len() == 1).then_some(entering)
}

/// The block in which a loop ordinarily ends: the latch's way out if it has one.
pub fn ordinary_exit(of: Loop) -> Option<Block> {
    let exits = of.latches().into_iter().chain(of.blocks()).flat_map(Block::successors);
    exits
        .filter(|&block| !of.contains(block))
        .min_by_key(|&block| is_cold(block, 4) && !of.latches().iter().any(|latch| latch.successors().contains(&block)))
}

/// The blocks from the exit of `first` to the preheader of `second`, if no other loop lies on the way there.
pub fn blocks_between(
    first: Loop,
    second: Loop,
    loops: LoopInfo,
    dominates: impl Fn(Block, Block) -> bool,
) -> Option<Vec<Block>> {
    const MAX_BLOCKS: usize = 24;
    let (start, end) = (ordinary_exit(first)?, preheader(second)?);
    // An earlier loop follows only by way of the back edge around both.
    if dominates(end, first.header()) {
        return None;
    }
    let mut before: IndexSet<Block> = [end].into();
    let mut next = 0;
    while let Some(&block) = before.get_index(next) {
        if loops.loop_of(block) != first.parent() || before.len() > MAX_BLOCKS || block.predecessors().is_empty() {
            return None;
        }
        let stops = |other: &Block| first.contains(*other) || dominates(*other, first.header());
        before.extend(block.predecessors().into_iter().filter(|other| !stops(other)));
        next += 1;
    }
    let between = reachable([start], |block| block.successors().into_iter().filter(|other| before.contains(other)));
    (between.contains(&end) && before.contains(&start)).then(|| between.into_iter().collect())
}

impl Region {
    /// The region of `run`, whose neighbours are joined by the blocks `between`.
    pub fn new(run: &[Loop], between: &[Block], loops: LoopInfo) -> Result<Region, Rejection> {
        let (first, last) = (run[0], run[run.len() - 1]);
        let preheader = preheader(first).ok_or(Reason::Irregular)?;
        let exit = ordinary_exit(last).ok_or(Reason::Endless)?;
        let members: HashSet<Block> =
            run.iter().flat_map(|&each| working_blocks(each)).chain(between.iter().copied()).collect();
        let nest = |block: Block| {
            let around = std::iter::successors(loops.loop_of(block), |inner| inner.parent());
            let headers =
                around.map(Loop::header).take_while(|header| members.contains(header) && members.contains(&block));
            headers.collect_vec().into_iter().rev().collect_vec()
        };
        let is_forward = |from: Block, to: Block| members.contains(&from) && !nest(from).contains(&to);

        // Always go on with a block of the deepest loop that has one ready.
        let mut blocks: IndexSet<Block> = IndexSet::new();
        let mut ready = vec![first.header()];
        while let Some(at) = ready.iter().position_max_by_key(|&&block| {
            let current = blocks.last().map(|&last| nest(last)).unwrap_or_default();
            nest(block).iter().zip(&current).take_while(|(a, b)| a == b).count()
        }) {
            let block = ready.remove(at);
            blocks.insert(block);
            for next in block.successors().into_iter().rev().unique() {
                let waits =
                    next.predecessors().into_iter().any(|from| is_forward(from, next) && !blocks.contains(&from));
                if members.contains(&next) && !blocks.contains(&next) && !waits {
                    ready.push(next);
                }
            }
        }
        if blocks.len() != members.len() || exit.is_eh_pad() || !blocks.insert(exit) {
            return Err(Reason::Irregular.into());
        }

        let nests = blocks.iter().map(|&block| nest(block)).collect();
        let mut region =
            Region { preheader, exit, blocks, nests, dominators: vec![0], starts: vec![0], positions: HashMap::new() };
        for (index, block) in region.blocks.clone().into_iter().enumerate() {
            let (start, instructions) = (region.starts[index], region.instructions(block));
            region.starts.push(start + instructions.len() + 2);
            region.positions.extend(instructions.into_iter().zip(start + 1..));
            let entries = region.entries(block).into_iter().map(|from| region.index(from));
            region.dominators.extend(entries.reduce(|a, b| region.common_dominator(a, b)));
        }
        Ok(region)
    }

    fn index(&self, block: Block) -> usize {
        self.blocks.get_index_of(&block).expect("the block is in the region")
    }

    fn common_dominator(&self, a: usize, b: usize) -> usize {
        if a == b { a } else { self.common_dominator(a.min(b), self.dominators[a.max(b)]) }
    }

    /// On paths from the preheader. A block dominates itself; both must be in the region.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        self.common_dominator(self.index(a), self.index(b)) == self.index(a)
    }

    /// Of the exit, only the phis.
    pub fn instructions(&self, block: Block) -> Vec<Inst> {
        if block == self.exit { block.phis() } else { block.instructions() }
    }

    /// In the order of their positions.
    pub fn all_instructions(&self) -> impl Iterator<Item = Inst> {
        self.blocks.iter().flat_map(|&block| self.instructions(block))
    }

    /// The instruction behind `value`, if it is in the region.
    pub fn definition(&self, value: Value) -> Option<Inst> {
        value.as_inst().filter(|inst| self.positions.contains_key(inst))
    }

    /// A number that grows along every path within one iteration. Panics if `inst` is outside the region.
    pub fn position(&self, inst: Inst) -> usize {
        self.positions[&inst]
    }

    /// The position before the block's first instruction.
    pub fn start(&self, block: Block) -> usize {
        self.starts[self.index(block)]
    }

    /// The position after the block's last instruction, at which its edges assign to phis.
    pub fn end(&self, block: Block) -> usize {
        self.starts[self.index(block) + 1] - 1
    }

    /// The position after everything in the loop with this header.
    pub fn loop_end(&self, header: Block) -> usize {
        self.starts[self.nests.iter().rposition(|nest| nest.contains(&header)).map_or(0, |last| last + 1)] - 1
    }

    /// The headers of the loops around `block`, outermost first. Blocks outside the region have none.
    pub fn nest(&self, block: Block) -> &[Block] {
        self.blocks.get_index_of(&block).map_or(&[], |index| &self.nests[index])
    }

    /// How many of the region's loops are around the block.
    pub fn depth(&self, block: Block) -> usize {
        self.nest(block).len()
    }

    /// Blames the test that ends `block`.
    pub(crate) fn blame_branch(&self, block: Block, cause: Cause) -> Rejection {
        let fails = |next: Block| self.is_side_exit(next) && (is_cold(next, 4) || reports_failure(next));
        let kind = if block.successors().into_iter().any(fails) {
            BranchKind::Check
        } else if self.depth(block) == 1 && self.nests.iter().any(|nest| nest.len() > 1) {
            BranchKind::AroundLoops
        } else {
            BranchKind::Other
        };
        Rejection::of_branch(block, kind, cause)
    }

    /// Blames the address of `store`.
    pub(crate) fn blame_store(&self, store: Inst, cause: Cause) -> Rejection {
        let has_other_work = self.headers().any(|header| !self.nest(store.block()).contains(&header));
        Rejection::of_store(store, has_other_work, cause)
    }

    /// How many of the region's loops are around both blocks.
    pub fn shared_depth(&self, a: Block, b: Block) -> usize {
        self.nest(a).iter().zip(self.nest(b)).take_while(|(x, y)| x == y).count()
    }

    /// Loops around the region do not count.
    pub fn is_header(&self, block: Block) -> bool {
        self.nest(block).last() == Some(&block)
    }

    /// Each loop comes before those inside it.
    pub fn headers(&self) -> impl Iterator<Item = Block> {
        self.blocks.iter().copied().filter(|&block| self.is_header(block))
    }

    /// The predecessors in the region, without back edges.
    pub fn entries(&self, block: Block) -> Vec<Block> {
        let earlier = |from: &Block| self.blocks.get_index_of(from).is_some_and(|index| index < self.index(block));
        block.predecessors().into_iter().filter(earlier).unique().sorted_by_key(|&from| self.index(from)).collect()
    }

    /// The block from which the loop with this header is entered.
    pub fn entering(&self, header: Block) -> Block {
        self.entries(header).first().copied().unwrap_or(self.preheader)
    }

    /// The blocks with a back edge to `header`, each once and in the region's order.
    pub fn latches(&self, header: Block) -> Vec<Block> {
        let inside = header.predecessors().into_iter().filter(|&from| self.nest(from).contains(&header));
        inside.unique().sorted_by_key(|&from| self.index(from)).collect()
    }

    /// The successors, without side exits.
    pub fn successors(&self, block: Block) -> Vec<Block> {
        let inside = |next: &Block| block != self.exit && self.blocks.contains(next);
        block.successors().into_iter().filter(inside).unique().collect()
    }

    /// Whether the edge from `block` to `next` repeats or leaves a loop of the region, and if so the outermost such.
    pub fn ended_iteration(&self, block: Block, next: Block) -> Option<Block> {
        let kept = self.shared_depth(block, next) - usize::from(self.nest(block).contains(&next));
        self.nest(block).get(kept).copied()
    }

    /// Whether the edge to `next` leaves the region from the side, and does not just lead to `unreachable`.
    pub fn is_side_exit(&self, next: Block) -> bool {
        let is_idle = |inst: Inst| matches!(inst.opcode(), Opcode::Phi | Opcode::Unreachable);
        !self.blocks.contains(&next) && !next.instructions().into_iter().all(is_idle)
    }

    /// The successors about which data must not decide: side exits, and those that end an iteration.
    pub fn exits(&self, block: Block) -> Vec<Block> {
        let ends = |next: Block| self.blocks.contains(&next) && self.ended_iteration(block, next).is_some();
        block.successors().into_iter().unique().filter(|&next| ends(next) || self.is_side_exit(next)).collect()
    }

    /// A phi's operands on the edges that the region can take.
    pub fn incoming(&self, phi: Inst) -> Vec<(Value, Block)> {
        let is_first = self.index(phi.block()) == 0;
        let taken = |(_, from): &(Value, Block)| {
            (self.blocks.contains(from) && *from != self.exit) || (is_first && *from == self.preheader)
        };
        phi.incoming().into_iter().filter(taken).unique().collect()
    }

    /// An earlier block of the same loop that runs in exactly the same iterations, if there is one.
    pub fn twin(&self, block: Block) -> Option<Block> {
        if self.is_header(block) {
            return None;
        }
        let mut above =
            std::iter::successors(Some(self.index(block)), |&at| (at > 0).then(|| self.dominators[at])).skip(1);
        let twin = self.blocks[above.find(|&at| self.nests[at].len() <= self.depth(block) || at == 0)?];
        let (from, to) = (self.index(twin), self.index(block));
        if self.nests[from] != self.nests[to] {
            return None;
        }
        let mut reached: HashSet<Block> = [twin].into();
        for &on_the_way in self.blocks[from..to].iter() {
            if reached.contains(&on_the_way) {
                for next in self.successors(on_the_way) {
                    (from < self.index(next) && self.index(next) <= to).then(|| reached.insert(next))?;
                }
            }
        }
        Some(twin)
    }
}
