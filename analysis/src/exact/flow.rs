//! What a value and a block depend on, found without isl. This keeps each question to the part of the function that
//! can bear on it.

use super::operation::Operation;
use crate::graph::{Visited, flow_order, reachable};
use crate::region::{is_cold, ordinary_exit};
use itertools::Itertools;
use polly_llvm::{Block, Dominators, Function, Inst, Loop, LoopInfo, Opcode, Value};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

/// A value that is computed from more than this becomes a parameter.
const MAX_HEIGHT: usize = 40;
const MAX_LEAVES: usize = 16;
const MAX_JOINED: usize = 6;
/// Blocks searched between a block and its anchor, and anchors searched above a block.
const MAX_BETWEEN: usize = 48;
const MAX_ANCHORS: usize = 64;

/// The parameters, header phis and loop headers that something depends on.
pub(super) type Leaves = Visited<Value>;

pub(super) struct Node {
    pub operation: Operation,
    pub leaves: Leaves,
    height: usize,
}

/// Something that is known wherever a block runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fact {
    /// Control got from this block's anchor to the block.
    Reaches(Block),
    /// No earlier iteration has left the loop with this header.
    Iterates(Block),
    /// A call of `llvm.assume` has run.
    Assumed(Inst),
}

struct Memo<K, V>(RefCell<FxHashMap<K, Rc<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}

impl<K: Hash + Eq, V> Memo<K, V> {
    fn get(&self, key: K, compute: impl FnOnce() -> V) -> Rc<V> {
        let known = self.0.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let value = Rc::new(compute());
            self.0.borrow_mut().entry(key).or_insert(value).clone()
        })
    }
}

pub(super) struct Flow {
    pub function: Function,
    pub loops: LoopInfo,
    pub dominators: Dominators,
    nodes: Memo<Value, Node>,
    ways: Memo<Block, Option<Visited<Block>>>,
    own_facts: Memo<Block, Vec<Fact>>,
    fact_leaves: Memo<Fact, Leaves>,
}

impl Flow {
    /// `None` if some cycle is not a natural loop.
    pub fn new(function: Function, loops: LoopInfo, dominators: Dominators) -> Option<Flow> {
        let order: Visited<Block> = flow_order(function).into_iter().collect();
        let is_reducible = order.iter().enumerate().all(|(at, &from)| {
            from.successors().into_iter().all(|to| order.get_index_of(&to) > Some(at) || dominators.dominates(to, from))
        });
        let (nodes, ways, own_facts, fact_leaves) = Default::default();
        is_reducible.then_some(Flow { function, loops, dominators, nodes, ways, own_facts, fact_leaves })
    }

    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.loops.loop_of(block).filter(|own| own.header() == block)
    }

    /// The loop whose header has this phi.
    pub fn carried_by(&self, value: Value) -> Option<(Inst, Loop)> {
        let phi = value.as_inst().filter(|inst| inst.opcode() == Opcode::Phi)?;
        Some((phi, self.headed_by(phi.block())?))
    }

    pub fn node(&self, value: Value) -> Rc<Node> {
        self.node_at(value, 0)
    }

    fn node_at(&self, value: Value, nesting: usize) -> Rc<Node> {
        self.nodes.get(value, || {
            let operation = if nesting < MAX_HEIGHT { Operation::of(value, self.loops) } else { Operation::Unknown };
            let computed = self.computed(operation, nesting);
            let mut node = computed.unwrap_or(Node {
                operation: Operation::Unknown,
                leaves: Leaves::from_iter([value]),
                height: 0,
            });
            if let Some((_, own)) = self.carried_by(value) {
                node.leaves.extend([value, own.header().value()]);
            }
            node
        })
    }

    fn computed(&self, operation: Operation, nesting: usize) -> Option<Node> {
        let inputs = match operation {
            Operation::Unknown => return None,
            Operation::Join(phi) => {
                let way = self.way(phi.block());
                let tests = way.as_ref().as_ref()?.iter().filter_map(|&block| tested(block));
                let inputs = self.incoming(phi).into_iter().map(|(value, _)| value).chain(tests).collect_vec();
                (inputs.len() <= 2 * MAX_JOINED).then_some(inputs)?
            }
            _ => operation.operands(),
        };
        let inputs = inputs.into_iter().map(|input| self.node_at(input, nesting + 1)).collect_vec();
        let leaves: Leaves = inputs.iter().flat_map(|input| input.leaves.iter().copied()).collect();
        let height = 1 + inputs.iter().map(|input| input.height).max().unwrap_or(0);
        (leaves.len() <= MAX_LEAVES && height <= MAX_HEIGHT).then_some(Node { operation, leaves, height })
    }

    pub fn incoming(&self, phi: Inst) -> Vec<(Value, Block)> {
        phi.incoming().into_iter().filter(|(_, from)| self.dominators.is_reachable(*from)).unique().collect()
    }

    /// The predecessors, without back edges.
    pub fn entries(&self, block: Block) -> Vec<Block> {
        block.predecessors().into_iter().filter(|&from| !self.dominators.dominates(block, from)).unique().collect()
    }

    /// The nearest dominator that lies in no loop which `block` is outside of.
    pub fn anchor(&self, block: Block) -> Option<Block> {
        let mut above = std::iter::successors(self.dominators.idom(block), |&block| self.dominators.idom(block));
        above.find(|&anchor| self.loops.loop_of(anchor).is_none_or(|around| around.contains(block)))
    }

    /// The blocks on the paths from the anchor, which is one of them, to `block`. `None` if they are too many.
    pub fn way(&self, block: Block) -> Rc<Option<Visited<Block>>> {
        self.ways.get(block, || {
            let (anchor, mut count) = (self.anchor(block)?, 0);
            let way = reachable(self.entries(block), |at| {
                count += 1;
                let earlier = if at == anchor || count > MAX_BETWEEN { Vec::new() } else { at.predecessors() };
                earlier.into_iter().filter(|&from| self.dominators.is_reachable(from))
            });
            (count <= MAX_BETWEEN).then_some(way)
        })
    }

    /// Whether an edge leaves a loop only to report an error. Domains are simpler if no check is taken to fail.
    fn is_failure(&self, from: Block, to: Block) -> bool {
        let is_left = |around: Loop| !around.contains(to) && is_cold(to, 4) && ordinary_exit(around) != Some(to);
        self.loops.loop_of(from).is_some_and(is_left)
    }

    /// Whether the anchor can lead elsewhere than to `block`, failures of the loops in between aside.
    fn is_conditional(&self, block: Block) -> bool {
        let way = self.way(block);
        way.as_ref().as_ref().is_some_and(|way| {
            way.iter().any(|&from| {
                let is_inner = self.loops.loop_of(from).is_some_and(|around| !around.contains(block));
                let strays = |to: Block| to != block && (!way.contains(&to) || Some(to) == self.anchor(block));
                from.successors().into_iter().any(|to| strays(to) && !(is_inner && self.is_failure(from, to)))
            })
        })
    }

    /// What is learnt between the start of the anchor and the start of `block`.
    fn own_facts(&self, block: Block, anchor: Block) -> Rc<Vec<Fact>> {
        self.own_facts.get(block, || {
            let is_assumption = |inst: &Inst| inst.intrinsic_name().as_deref() == Some("llvm.assume");
            let calls = anchor.instructions().into_iter().filter(|inst| inst.opcode() == Opcode::Call);
            let reaches = self.is_conditional(block).then_some(Fact::Reaches(block));
            let iterates = self.headed_by(block).map(|_| Fact::Iterates(block));
            calls.filter(is_assumption).map(Fact::Assumed).chain(reaches).chain(iterates).collect()
        })
    }

    /// What is learnt from the start of `top`, or of the function, to the start of `block`, in that order.
    pub fn facts(&self, top: Option<Block>, block: Block) -> Vec<Fact> {
        let chain = std::iter::successors(Some(block), |&at| self.anchor(at).filter(|_| Some(at) != top));
        let links = chain.tuple_windows().enumerate();
        let near = links.filter(|&(count, (at, _))| count < MAX_ANCHORS || self.headed_by(at).is_some());
        let own = near.map(|(_, (at, anchor))| self.own_facts(at, anchor)).collect_vec();
        own.iter().rev().flat_map(|facts| facts.iter().copied()).collect()
    }

    /// The facts on the way from a loop's header to `latch` that can bound its counter.
    pub fn bounding_facts(&self, of: Loop, latch: Block) -> Vec<Fact> {
        let bounds = |&fact: &Fact| {
            let Fact::Reaches(block) = fact else { return false };
            let is_check = matches!(self.entries(block)[..], [from]
                if from.successors().into_iter().all(|to| to == block || self.is_failure(from, to)));
            let leaves = self.leaves(fact);
            let is_steady = || !leaves.iter().any(|&leaf| is_defined_in(leaf, of));
            !is_check && (leaves.contains(&of.header().value()) || is_steady())
        };
        self.facts(Some(of.header()), latch).into_iter().filter(bounds).collect()
    }

    pub fn leaves(&self, fact: Fact) -> Rc<Leaves> {
        self.fact_leaves.get(fact, || {
            let of_values = |values: Vec<Value>| -> Leaves {
                values.into_iter().flat_map(|value| self.node(value).leaves.clone()).collect()
            };
            match fact {
                Fact::Assumed(call) => of_values(vec![call.operand(0)]),
                Fact::Reaches(block) => {
                    of_values(self.way(block).iter().flatten().filter_map(|&at| tested(at)).collect())
                }
                Fact::Iterates(header) => {
                    let own = self.headed_by(header).expect("the fact is about a loop");
                    let mut leaves = of_values(own.latches().into_iter().filter_map(tested).collect());
                    for bound in own.latches().into_iter().flat_map(|latch| self.bounding_facts(own, latch)) {
                        leaves.extend(self.leaves(bound).iter());
                    }
                    leaves.insert(header.value());
                    leaves
                }
            }
        })
    }

    /// The facts at `block` that are linked to `about` by shared leaves, and all the leaves so linked.
    pub fn relevant(&self, block: Block, about: &Leaves) -> (Vec<Fact>, Leaves) {
        let facts = self.facts(None, block).into_iter().map(|fact| (fact, self.leaves(fact))).collect_vec();
        let linked = reachable(about.iter().copied(), |leaf| {
            let neighbours = facts.iter().filter(|(_, leaves)| leaves.contains(&leaf));
            let mut found = neighbours.flat_map(|(_, leaves)| leaves.iter().copied()).collect_vec();
            // A phi that is a parameter is bounded by what it starts from and becomes.
            if let Some((phi, _)) = self.carried_by(leaf) {
                found.extend(self.incoming(phi).into_iter().flat_map(|(value, _)| self.node(value).leaves.clone()));
            }
            found
        });
        let is_linked = |(_, leaves): &(Fact, Rc<Leaves>)| leaves.is_empty() || !leaves.is_disjoint(&linked);
        (facts.into_iter().filter(is_linked).map(|(fact, _)| fact).collect(), linked)
    }
}

/// What decides where control goes after `block`.
pub(super) fn tested(block: Block) -> Option<Value> {
    block.terminator()?.condition().filter(|tested| crate::values::width(tested.ty()).is_ok())
}

pub(super) fn is_defined_in(value: Value, of: Loop) -> bool {
    value.as_inst().is_some_and(|inst| of.contains(inst.block()))
}
