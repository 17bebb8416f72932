//! The control flow of a loop's body, in the order in which a group of lanes passes through it.
//!
//! Each block has a *parent*: its immediate dominator, with every inner loop shrunk into its preheader. A block with one
//! way in follows on the edge that leads to it. Any other is a *join*, and comes after all else below its parent.

use super::refusal::Refusal;
use crate::fusion::{self, MulAdd};
use crate::graph::{Visited, reachable, value_operands};
use crate::loop_metadata::{Attributes, Mode, Transformation};
use crate::model::{Role, role};
use crate::promise::Promise;
use crate::region::{is_in_funclet, preheader};
use crate::rejection::Reason;
use indexmap::IndexMap;
use itertools::Itertools;
use polly_llvm::{Analyses, Block, Inst, Location, Loop, Opcode, Type, TypeKind, Value};
use rustc_hash::FxBuildHasher;

const MAX_BLOCKS: usize = 250;
const MAX_INSTRUCTIONS: usize = 4000;

/// Marks a `memset` or `memcpy` whose work a loop before it does, for the time that lanes are planned and emitted.
pub const SPELLED_OUT: &str = "polly.spelled.out";

/// A map in the order of insertion.
pub type Table<K, V> = IndexMap<K, V, FxBuildHasher>;

/// The lane loop, or a loop inside it.
#[derive(Clone, Debug)]
pub struct Cycle {
    /// The block before it.
    pub preheader: Block,
    /// Its first block.
    pub header: Block,
    /// The block that branches back.
    pub latch: Block,
    /// The index of the loop around it.
    pub outer: Option<usize>,
    /// The edges that leave it.
    pub exits: Vec<(Block, Block)>,
    /// The mean number of its iterations in a profile.
    pub profiled: Option<f64>,
    /// Its metadata.
    pub attributes: Attributes,
    /// Where it starts in the source.
    pub location: Option<Location>,
}

/// A block's place in the body.
#[derive(Clone, Debug)]
pub struct Node {
    /// The index of the innermost loop around it.
    pub cycle: usize,
    /// `None` for the header of the lane loop.
    pub parent: Option<Block>,
    /// Whatever reaches the parent goes on to this block, unless it leaves the lane loop.
    pub follows: bool,
    /// Its predecessors, without back edges.
    pub entries: Vec<Block>,
    /// Lanes wait here for those that come by another way, or in a later iteration of an inner loop.
    pub is_join: bool,
    /// The joins whose parent it is, in order.
    pub joins: Vec<Block>,
}

/// A loop in simplified and closed form, with only such instructions as lanes can run.
#[derive(Clone, Debug)]
pub struct Body {
    /// The lane loop first, and each loop before those inside it.
    pub cycles: Vec<Cycle>,
    /// In the order of the new code.
    pub blocks: Table<Block, Node>,
    /// Where the latch of the lane loop leaves to.
    pub exit: Block,
    /// That of the lane loop.
    pub(super) promise: Promise,
    /// In the order of the new code.
    pub(super) roles: Table<Inst, Role>,
    /// The multiply-adds, each with its three operands.
    pub mul_adds: Table<Inst, (MulAdd, [Value; 3])>,
    /// See [`fusion::is_exposed_product`].
    pub exposed_products: Visited<Inst>,
}

fn has_lanes(ty: Type) -> bool {
    use TypeKind::*;
    matches!(ty.kind(), Int(1 | 8 | 16 | 32 | 64) | Float(32 | 64) | Pointer { address_space: 0 } | Void)
}

/// What `inst` is to lanes.
pub(super) fn lane_role(inst: Inst, analyses: Analyses) -> Result<Role, Refusal> {
    if inst.opcode() == Opcode::Call && inst.metadata(SPELLED_OUT).is_some() {
        return Ok(Role::Ignored);
    }
    match role(inst, analyses)? {
        Role::Ignored => Ok(Role::Ignored),
        Role::Fill | Role::Copy { .. } => Err(Reason::Instruction("memcpy".into()).into()),
        role if value_operands(inst).into_iter().chain([inst.value()]).all(|value| has_lanes(value.ty())) => Ok(role),
        _ => Err(Refusal::Type),
    }
}

/// Whether the user has left the loop to the compiler, and no compiler has dealt with it yet.
pub(super) fn is_free(attributes: &Attributes) -> bool {
    !attributes.is_done()
        && attributes.next_request().is_none()
        && attributes.mode(Transformation::Vectorize) == Mode::Unspecified
}

fn cycle(of: Loop, nest: &[Loop]) -> Result<Cycle, Refusal> {
    let (&[latch], Some(preheader)) = (&of.latches()[..], preheader(of)) else { return Err(Reason::Irregular.into()) };
    let leaving = |from: Block| from.successors().into_iter().filter(|&to| !of.contains(to)).map(move |to| (from, to));
    let is_closed = |inst: Inst| {
        let at_exit =
            |phi: Inst| phi.incoming().iter().all(|&(value, from)| value != inst.value() || of.contains(from));
        let is_inside = |user: Inst| of.contains(user.block()) || (user.opcode() == Opcode::Phi && at_exit(user));
        inst.value().users().into_iter().all(is_inside)
    };
    if of.sub_loops().iter().any(|inner| inner.contains(latch)) || !of.instructions().all(is_closed) {
        return Err(Reason::Irregular.into());
    }
    Ok(Cycle {
        preheader,
        header: of.header(),
        latch,
        outer: nest.iter().position(|&other| Some(other) == of.parent()),
        exits: of.blocks().into_iter().flat_map(leaving).unique().collect(),
        profiled: crate::profile::trip_count(of),
        attributes: Attributes::of(of),
        location: of.location(),
    })
}

impl Body {
    pub(super) fn new(of: Loop, analyses: Analyses) -> Result<Body, Refusal> {
        let (function, nest, members) = (of.header().function(), of.nest(), of.blocks());
        if members.len() > MAX_BLOCKS || of.instructions().count() > MAX_INSTRUCTIONS {
            return Err(Reason::Limit { what: "instructions", limit: MAX_INSTRUCTIONS }.into());
        }
        let role_of = |inst| Ok::<_, Refusal>((inst, lane_role(inst, analyses)?));
        let roles: Table<Inst, Role> = of.instructions().map(role_of).try_collect()?;
        let (loops, dominators) = (analyses.loops(function), analyses.dominators(function));
        if is_in_funclet(of.header(), dominators) {
            return Err(Reason::Funclet.into());
        }
        let cycles: Vec<Cycle> = nest.iter().map(|&each| cycle(each, &nest)).try_collect()?;
        let exit = cycles[0].exits.iter().find(|(from, _)| *from == cycles[0].latch).ok_or(Refusal::Uncounted)?.1;
        let index = |block| nest.iter().position(|&each| Some(each) == loops.loop_of(block)).unwrap_or(0);
        let node = |block: Block| {
            let is_forward = |from: &Block| of.contains(*from) && !dominators.dominates(block, *from);
            let entries = block.predecessors().into_iter().filter(is_forward).unique().collect_vec();
            let is_around = |other: Block| nest[index(other)].contains(block);
            let mut parent = dominators.idom(block).filter(|_| block != of.header());
            while let Some(inside) = parent.filter(|&above| !is_around(above)) {
                parent = Some(cycles[index(inside)].preheader);
            }
            let follows = parent.is_none_or(|parent| {
                let around = nest[index(parent)];
                let onward = |from: Block| from.successors().into_iter().filter(|&to| to != block && of.contains(to));
                let escapes = |to: &Block| *to == around.header() || !around.contains(*to);
                let seen = reachable(onward(parent), |from| onward(from).filter(move |_| !escapes(&from)));
                !seen.iter().any(escapes)
            });
            let is_join = entries.len() > 1 || entries.iter().any(|&from| !is_around(from));
            (block, Node { cycle: index(block), parent, follows, entries, is_join, joins: Vec::new() })
        };
        let mul_adds = roles.keys().filter_map(|&inst| Some((inst, fusion::mul_add(inst, analyses)?))).collect();
        let exposed_products =
            roles.keys().copied().filter(|&inst| fusion::is_exposed_product(inst, analyses)).collect();
        let blocks = members.into_iter().map(node).collect();
        let mut body = Body { blocks, cycles, exit, promise: Promise::of(of), roles, mul_adds, exposed_products };
        body.sort()?;
        Ok(body)
    }

    /// Lists the joins, and brings blocks and instructions into their order.
    fn sort(&mut self) -> Result<(), Refusal> {
        let mut flow = Visited::from_iter([self.cycles[0].header]);
        let mut done = 0;
        while let Some(&block) = flow.get_index(done) {
            for next in self.successors(block) {
                if self.blocks[&next].entries.iter().all(|from| flow.get_index_of(from).is_some_and(|at| at <= done)) {
                    flow.insert(next);
                }
            }
            done += 1;
        }
        // A cycle that is no natural loop never has all its entries done.
        if flow.len() != self.blocks.len() {
            return Err(Reason::Irregular.into());
        }
        for block in flow {
            if let Node { is_join: true, parent: Some(parent), .. } = self.blocks[&block] {
                self.blocks[&parent].joins.push(block);
            }
        }
        let order = self.below(self.cycles[0].header);
        self.blocks = order.iter().map(|block| (*block, self.blocks[block].clone())).collect();
        self.roles = order.into_iter().flat_map(Block::instructions).map(|inst| (inst, self.roles[&inst])).collect();
        Ok(())
    }

    /// `block` and all whose parents lead to it, in order.
    pub fn below(&self, block: Block) -> Vec<Block> {
        let is_child = |next: &Block| !self.blocks[next].is_join && self.blocks[next].parent == Some(block);
        let children = self.successors(block).into_iter().filter(is_child).chain(self.blocks[&block].joins.clone());
        [block].into_iter().chain(children.flat_map(|child| self.below(child))).collect()
    }

    /// Those in the lane loop, each once. One that stays in the block's own loop comes after those that leave it.
    pub fn successors(&self, block: Block) -> Vec<Block> {
        let inside = block.successors().into_iter().filter(|next| self.blocks.contains_key(next)).unique();
        inside.sorted_by_key(|&next| self.is_within(next, self.blocks[&block].cycle)).collect()
    }

    /// The loops around `block`, innermost first.
    pub fn around(&self, block: Block) -> impl Iterator<Item = usize> + use<'_> {
        std::iter::successors(self.blocks.get(&block).map(|node| node.cycle), |&cycle| self.cycles[cycle].outer)
    }

    /// Whether `block` is in this loop, at any depth.
    pub fn is_within(&self, block: Block, cycle: usize) -> bool {
        self.around(block).contains(&cycle)
    }

    /// `block`, its parent, and so on.
    pub fn ancestors(&self, block: Block) -> impl Iterator<Item = Block> + use<'_> {
        std::iter::successors(Some(block), |block| self.blocks[block].parent)
    }

    /// The index of the loop that `block` is the header of.
    pub fn headed_by(&self, block: Block) -> Option<usize> {
        self.blocks.get(&block).map(|node| node.cycle).filter(|&cycle| self.cycles[cycle].header == block)
    }

    /// In the order of the new code.
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = Inst> + use<'_> {
        self.roles.keys().copied()
    }

    /// Those of one block, in the order of the new code.
    pub fn instructions_of(&self, block: Block) -> Vec<Inst> {
        block.instructions().into_iter().sorted_by_key(|&inst| self.position(inst)).collect()
    }

    pub(super) fn is_reordered(&self) -> bool {
        !self.instructions().eq(self.blocks.keys().flat_map(|block| block.instructions()))
    }

    /// Whether `inst` is in the lane loop.
    pub fn contains(&self, inst: Inst) -> bool {
        self.roles.contains_key(&inst)
    }

    /// Whether `inst` is a branch, or a hint that new code does without.
    pub fn is_ignored(&self, inst: Inst) -> bool {
        self.roles[&inst] == Role::Ignored
    }

    /// Whether `inst` is a call that may set `errno`.
    pub fn sets_errno(&self, inst: Inst) -> bool {
        matches!(self.roles[&inst], Role::Math(_))
    }

    pub(super) fn position(&self, inst: Inst) -> usize {
        self.roles.get_index_of(&inst).expect("the instruction is in the loop")
    }

    /// The index of the innermost loop around `inst`.
    pub fn cycle_of(&self, inst: Inst) -> usize {
        self.blocks[&inst.block()].cycle
    }

    /// Whether `first` has run whenever `second` does, in the same iteration of the loops around both.
    pub(super) fn dominates(&self, first: Inst, second: Inst) -> bool {
        self.position(first) < self.position(second) && self.ancestors(second.block()).contains(&first.block())
    }

    /// The branches that leave the lane loop from elsewhere than its latch.
    pub fn side_exits(&self) -> impl Iterator<Item = Inst> + use<'_> {
        let lane_loop = &self.cycles[0];
        lane_loop.exits.iter().filter(|(from, _)| *from != lane_loop.latch).filter_map(|(from, _)| from.terminator())
    }

    /// What a header's phi gets on the back edge.
    pub fn next(&self, phi: Inst) -> Value {
        incoming(phi, self.cycles[self.cycle_of(phi)].latch)
    }
}

/// The value that `phi` takes on the edge from `from`.
pub fn incoming(phi: Inst, from: Block) -> Value {
    phi.incoming().into_iter().find(|&(_, own)| own == from).expect("the phi has this edge").0
}
