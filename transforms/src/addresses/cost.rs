//! Counts the machine instructions that a set of addresses takes, by selecting them roughly as a backend would.
//!
//! Each value that must be in a register is paid for once, so an index that stays live and an add for each base
//! both show. The target tells which addresses and immediates are legal, but not what else its backend merges, so
//! there is a count for each of three kinds of backend.

use super::graph::{Graph, Node, NodeId, Sign};
use super::read::Access;
use indexmap::IndexSet;
use polly_llvm::{Addressing, Opcode};
use std::collections::{HashMap, HashSet};

/// A target that reports fewer registers than this has only virtual ones.
const LEAST_REGISTERS: usize = 8;
/// The largest factor that an add is taken to apply for free, on a target that has indexed addresses.
const MAX_FREE_SHIFT: i64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    Literal,
    /// Merges extensions and multiplications into their users, and finds a sum that it has in another order.
    Merging,
    /// Also moves constants out of indices.
    Splitting,
}

#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub target: Addressing,
    /// Whether an address can be the sum of two registers.
    pub has_index: bool,
    /// Whether it can have a constant as well. Targets with such addresses have no integer multiply-add.
    pub has_index_and_offset: bool,
    /// What the old code computes. Where a cost is in doubt, other nodes pay more.
    pub old: &'a HashSet<NodeId>,
}

pub struct Selection<'a> {
    machine: Machine<'a>,
    backend: Backend,
    registers: IndexSet<NodeId>,
    /// Each use of a register, with its position in the code.
    uses: Vec<(NodeId, usize)>,
    position: usize,
    instructions: i64,
}

fn is_shift(factor: i64) -> bool {
    factor > 0 && factor.count_ones() == 1
}

impl<'a> Selection<'a> {
    pub fn new(machine: Machine<'a>, backend: Backend) -> Self {
        Selection { machine, backend, registers: IndexSet::new(), uses: Vec::new(), position: 0, instructions: 0 }
    }

    pub fn instructions(&self) -> i64 {
        self.instructions
    }

    /// How many values too many are live at once.
    pub fn spills(&self) -> i64 {
        let registers = self.machine.target.scalar_registers() as usize;
        let mut spans = HashMap::new();
        for &(node, position) in &self.uses {
            let (first, last) = spans.entry(node).or_insert((position, position));
            (*first, *last) = (position.min(*first), position.max(*last));
        }
        let live_at = |at: usize| spans.values().filter(|&&(first, last)| first <= at && at < last).count();
        let peak = spans.values().map(|&(first, _)| live_at(first)).max().unwrap_or(0);
        // About half of the registers are free to use without saving them.
        if registers < LEAST_REGISTERS { 0 } else { peak.saturating_sub(registers / 2 - 1) as i64 }
    }

    /// What `work` would add.
    pub fn price(&mut self, work: impl FnOnce(&mut Selection)) -> i64 {
        let (registers, uses, instructions) = (self.registers.len(), self.uses.len(), self.instructions);
        work(self);
        self.registers.truncate(registers);
        self.uses.truncate(uses);
        std::mem::replace(&mut self.instructions, instructions) - instructions
    }

    pub fn keep(&mut self, graph: &mut Graph, node: NodeId, position: usize) {
        self.position = position;
        self.compute(graph, node);
    }

    pub fn access(&mut self, graph: &mut Graph, access: &Access, address: NodeId) {
        self.position = access.position;
        let target = self.machine.target;
        let is_legal = |offset, scale| target.is_legal(access.inst, offset, scale);
        let (pointer, offset) =
            Some(self.peel(graph, address, 6)).filter(|&(_, offset)| is_legal(offset, 0)).unwrap_or((address, 0));
        if let (Node::Offset(base, bytes), false) = (graph.node(pointer), self.registers.contains(&pointer)) {
            let scaled = if let Node::Scale(index, scale) = graph.node(bytes) { (index, scale) } else { (bytes, 1) };
            let folds = |&(_, scale): &(NodeId, i64)| is_shift(scale) && is_legal(offset, scale);
            if let Some((index, _)) = [scaled, (bytes, 1)].into_iter().find(folds) {
                self.compute(graph, base);
                return self.compute(graph, self.unextended(graph, index));
            }
        }
        self.compute(graph, pointer);
    }

    /// Splits a node into the rest and the constant that the backend finds in it.
    fn peel(&self, graph: &mut Graph, node: NodeId, depth: u32) -> (NodeId, i64) {
        let Some(depth) = depth.checked_sub(1) else { return (node, 0) };
        let splits = self.backend == Backend::Splitting;
        match graph.node(node) {
            Node::Constant(value) => (graph.constant(0, graph.ty(node)), value),
            Node::Offset(a, b) if splits || graph.as_constant(b).is_some() => {
                let ((a, x), (b, y)) = (self.peel(graph, a, depth), self.peel(graph, b, depth));
                (graph.offset(a, b), x.wrapping_add(y))
            }
            Node::Add(a, b) if splits => {
                let ((a, x), (b, y)) = (self.peel(graph, a, depth), self.peel(graph, b, depth));
                (graph.add(a, b), x.wrapping_add(y))
            }
            Node::Scale(a, factor) if splits => {
                let (a, x) = self.peel(graph, a, depth);
                let scaled = match graph.node(a) {
                    Node::Scale(inner, by) if x != 0 => graph.scale(inner, by.wrapping_mul(factor)),
                    _ => graph.scale(a, factor),
                };
                (scaled, x.wrapping_mul(factor))
            }
            Node::Extend(a, sign) if splits && self.machine.has_index => {
                let (a, x) = self.peel(graph, a, depth);
                let (a, factor) = match graph.node(a) {
                    Node::Scale(inner, factor) if x != 0 => (inner, factor),
                    _ => (a, 1),
                };
                let wide = graph.extend(a, sign, graph.ty(node));
                (graph.scale(wide, factor), x)
            }
            _ => (node, 0),
        }
    }

    pub fn compute(&mut self, graph: &Graph, node: NodeId) {
        self.uses.push((node, self.position));
        if !self.registers.insert(node) {
            return;
        }
        let is_new = !self.machine.old.contains(&node);
        let is_merging = self.backend != Backend::Literal;
        self.instructions += match graph.node(node) {
            Node::Leaf(_) => 0,
            Node::Constant(_) => 1,
            Node::Add(a, b) | Node::Offset(a, b) => {
                let (a, b) = self.reordered(graph, a, b).filter(|_| is_merging).unwrap_or((a, b));
                let (a, b) =
                    if self.absorbed(graph, b).is_none() && graph.ty(a) == graph.ty(b) { (b, a) } else { (a, b) };
                let second = self.absorbed(graph, b).unwrap_or_else(|| vec![b]);
                [a].into_iter().chain(second).for_each(|operand| self.compute(graph, operand));
                // A target with such addresses adds through them, but must copy a value before subtracting from it.
                let subtracts = [a, b].into_iter().any(|operand| matches!(graph.node(operand), Node::Scale(_, -1)));
                1 + i64::from(is_new && subtracts && self.machine.has_index_and_offset)
            }
            Node::Multiply(a, b) => {
                self.factors(graph, a, b).into_iter().for_each(|operand| self.compute(graph, operand));
                self.machine.target.multiply_size(graph.ty(node)).unwrap_or(1).max(1).into()
            }
            Node::Scale(a, factor) => {
                let (a, factor) = match graph.node(a) {
                    Node::Scale(inner, by) if !self.registers.contains(&a) => (inner, factor.wrapping_mul(by)),
                    _ => (a, factor),
                };
                self.compute(graph, a);
                if is_shift(factor) || factor == -1 || !is_new { 1 } else { 2 }
            }
            Node::Extend(a, sign) => {
                self.compute(graph, a);
                let (is_leaf, is_loaded) = match graph.node(a) {
                    Node::Leaf(value) => (true, value.as_inst().is_some_and(|inst| inst.opcode() == Opcode::Load)),
                    _ => (false, false),
                };
                // Narrow arithmetic leaves its result zero-extended on some targets, and sign-extended on others.
                let is_implied =
                    if self.machine.has_index { !is_leaf && sign == Sign::Unsigned } else { !is_leaf || !is_new };
                i64::from(!(is_merging && (is_loaded || is_implied)))
            }
        };
    }

    /// Whether instructions extend their operands, and an add can multiply.
    fn fuses(&self) -> bool {
        self.backend != Backend::Literal && self.machine.has_index && !self.machine.has_index_and_offset
    }

    fn unextended(&self, graph: &Graph, node: NodeId) -> NodeId {
        match graph.node(node) {
            Node::Extend(narrow, _) if self.fuses() => narrow,
            _ => node,
        }
    }

    /// A multiplication extends both of its operands or neither.
    fn factors(&self, graph: &Graph, a: NodeId, b: NodeId) -> [NodeId; 2] {
        let narrow = [a, b].map(|factor| self.unextended(graph, factor));
        if narrow[0] != a && narrow[1] != b { narrow } else { [a, b] }
    }

    /// For `(x + y) + b`, the operands `x + b` and `y` if the former is at hand.
    fn reordered(&self, graph: &Graph, a: NodeId, b: NodeId) -> Option<(NodeId, NodeId)> {
        let (Node::Add(x, y) | Node::Offset(x, y)) = graph.node(a) else { return None };
        let at_hand = |(x, y)| Some((graph.find_sum(x, b).filter(|sum| self.registers.contains(sum))?, y));
        [(x, y), (y, x)].into_iter().find_map(at_hand).filter(|_| !self.registers.contains(&a))
    }

    /// The registers that an add reads if it can do the work of this operand too.
    fn absorbed(&self, graph: &Graph, operand: NodeId) -> Option<Vec<NodeId>> {
        let Machine { target, has_index, .. } = self.machine;
        match graph.node(operand) {
            Node::Constant(value) if target.is_legal_add_immediate(value) => Some(vec![]),
            _ if self.registers.contains(&operand) => None,
            Node::Scale(a, -1) => Some(vec![a]),
            Node::Scale(a, factor) if has_index && is_shift(factor) && (factor <= MAX_FREE_SHIFT || self.fuses()) => {
                Some(vec![self.unextended(graph, a)])
            }
            Node::Extend(a, _) if self.fuses() => Some(vec![a]),
            Node::Multiply(a, b) if self.fuses() => Some(self.factors(graph, a, b).into()),
            _ => None,
        }
    }
}
