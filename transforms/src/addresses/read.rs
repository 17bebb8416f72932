//! Reads a run of instructions from one block into a graph, and each address in it into a polynomial.

use super::graph::{Graph, Node, NodeId, Sign, width};
use super::sum::Sum;
use indexmap::IndexMap;
use itertools::Itertools;
use polly_llvm::{Inst, Module, Opcode, Type, Value};
use std::collections::{HashMap, HashSet};

/// A load or store of `base + varying + constant`.
pub struct Access {
    pub inst: Inst,
    pub position: usize,
    /// The address as the code computes it now.
    pub address: NodeId,
    pub base: NodeId,
    pub varying: Sum,
    pub constant: i64,
}

/// A value that something other than an address uses, so that it is computed whatever we do.
pub struct Kept {
    pub node: NodeId,
    pub position: usize,
    /// Its polynomial, if that rests on no flag and names every input.
    pub sum: Option<Sum>,
}

pub struct Code {
    /// The arithmetic instructions, in order.
    pub nodes: IndexMap<Inst, NodeId>,
    pub accesses: Vec<Access>,
    pub kept: Vec<Kept>,
}

struct Reader<'a> {
    module: Module,
    graph: &'a mut Graph,
    nodes: IndexMap<Inst, NodeId>,
    sums: HashMap<(Value, Sign, Type), Sum>,
    pointers: HashMap<Value, (NodeId, Sum)>,
}

pub fn read(insts: &[Inst], module: Module, graph: &mut Graph) -> Code {
    let mut reader = Reader { module, graph, nodes: IndexMap::new(), sums: HashMap::new(), pointers: HashMap::new() };
    let mut accesses = Vec::new();
    for (position, &inst) in insts.iter().enumerate() {
        if let Some(node) = reader.arithmetic(inst) {
            reader.nodes.insert(inst, node);
        }
        accesses.extend(reader.access(inst, position));
    }
    let nodes = reader.nodes;
    let accessing: HashSet<Inst> = accesses.iter().map(|access| access.inst).collect();
    let kept = insts.iter().enumerate().filter_map(|(position, inst)| {
        let node = *nodes.get(inst)?;
        let is_stored = |user: Inst| user.opcode() == Opcode::Store && user.operand(0) == inst.value();
        let is_ours = |user: Inst| nodes.contains_key(&user) || (accessing.contains(&user) && !is_stored(user));
        let is_kept = !inst.value().users().into_iter().all(is_ours);
        is_kept.then(|| Kept { node, position, sum: plain_sum(graph, node, 4) })
    });
    Code { kept: kept.collect(), nodes, accesses }
}

/// The polynomial of a node, with extensions left whole. Gives up if an input cancels, since that may be poison.
pub fn plain_sum(graph: &Graph, node: NodeId, depth: u32) -> Option<Sum> {
    let ty = graph.ty(node);
    width(ty)?;
    let of = |operand| plain_sum(graph, operand, depth.checked_sub(1)?);
    let (sum, terms) = match graph.node(node) {
        Node::Constant(value) => return Some(Sum::constant(ty, value)),
        Node::Add(a, b) => {
            of(a).zip(of(b)).map(|(a, b)| (a.plus(&b), a.terms.keys().chain(b.terms.keys()).unique().count()))?
        }
        Node::Multiply(a, b) => of(a).zip(of(b)).map(|(a, b)| (a.times(&b), a.terms.len() * b.terms.len()))?,
        Node::Scale(a, factor) => of(a).map(|a| (a.scaled(factor), a.terms.len()))?,
        _ => return Some(Sum::atom(ty, node)),
    };
    (sum.terms.len() == terms && sum.is_small()).then_some(sum)
}

/// What a shift to the left multiplies by.
fn shift_factor(inst: Inst) -> Option<i64> {
    let bits = i128::from(width(inst.ty())?);
    inst.operand(1).as_const_int().filter(|count| (0..bits).contains(count)).map(|count| 1 << count)
}

impl Reader<'_> {
    fn node(&mut self, value: Value) -> NodeId {
        value.as_inst().and_then(|inst| self.nodes.get(&inst).copied()).unwrap_or_else(|| self.graph.leaf(value))
    }

    fn arithmetic(&mut self, inst: Inst) -> Option<NodeId> {
        use Opcode::*;
        let opcode = inst.opcode();
        if opcode == GetElementPtr {
            return self.element_pointer(inst);
        }
        if !(matches!(opcode, Add | Sub | Mul | Shl | SExt | ZExt) || (opcode == Or && inst.is_disjoint())) {
            return None;
        }
        width(inst.ty()).and(width(inst.operand(0).ty()))?;
        let a = self.node(inst.operand(0));
        Some(match opcode {
            SExt => self.graph.extend(a, Sign::Signed, inst.ty()),
            ZExt => self.graph.extend(a, Sign::Unsigned, inst.ty()),
            Shl => self.graph.scale(a, shift_factor(inst)?),
            _ => {
                let b = self.node(inst.operand(1));
                let b = if opcode == Sub { self.graph.scale(b, -1) } else { b };
                if opcode == Mul { self.graph.multiply(a, b) } else { self.graph.add(a, b) }
            }
        })
    }

    fn element_pointer(&mut self, inst: Inst) -> Option<NodeId> {
        let (parts, ty) = (inst.value().gep_parts(self.module)?, self.module.index_type(inst.ty())?);
        let bits = width(ty)?;
        if !parts.terms.iter().all(|(index, _)| width(index.ty()).is_some_and(|own| own <= bits)) {
            return None;
        }
        let mut node = self.node(parts.base);
        let (base, mut sum) = self.pointer(parts.base, ty);
        for (index, scale) in parts.terms {
            sum = sum.plus(&self.sum(index, Sign::Signed, ty).scaled(scale));
            let index = self.node(index);
            let index = self.graph.extend(index, Sign::Signed, ty);
            let bytes = self.graph.scale(index, scale);
            node = self.graph.offset(node, bytes);
        }
        if sum.is_small() {
            self.pointers.insert(inst.value(), (base, sum.plus(&Sum::constant(ty, parts.constant))));
        }
        let bytes = self.graph.constant(parts.constant, ty);
        Some(self.graph.offset(node, bytes))
    }

    fn pointer(&mut self, value: Value, ty: Type) -> (NodeId, Sum) {
        self.pointers.get(&value).cloned().unwrap_or_else(|| (self.node(value), Sum::constant(ty, 0)))
    }

    fn access(&mut self, inst: Inst, position: usize) -> Option<Access> {
        let pointer = inst.pointer_operand().filter(|_| inst.is_simple())?;
        let ty = self.module.index_type(pointer.ty()).filter(|&ty| width(ty).is_some())?;
        let (base, sum) = self.pointer(pointer, ty);
        let (varying, constant) = sum.split();
        Some(Access { inst, position, address: self.node(pointer), base, varying, constant })
    }

    /// `value`, extended to `ty`. It holds unless `value` is poison.
    fn sum(&mut self, value: Value, sign: Sign, ty: Type) -> Sum {
        if let Some(known) = self.sums.get(&(value, sign, ty)) {
            return known.clone();
        }
        let inst = value.as_inst().filter(|inst| self.nodes.contains_key(inst));
        let sum = inst.and_then(|inst| self.expand(inst, sign, ty)).filter(Sum::is_small).unwrap_or_else(|| {
            let narrow = self.node(value);
            let node = self.graph.extend(narrow, sign, ty);
            self.graph.as_constant(node).map_or_else(|| Sum::atom(ty, node), |value| Sum::constant(ty, value))
        });
        self.sums.insert((value, sign, ty), sum.clone());
        sum
    }

    fn expand(&mut self, inst: Inst, sign: Sign, ty: Type) -> Option<Sum> {
        let (is_signed, first) = (sign == Sign::Signed, inst.operand(0));
        let cannot_wrap = if is_signed { inst.has_nsw() } else { inst.has_nuw() };
        match inst.opcode() {
            Opcode::SExt => (is_signed || inst.ty() == ty).then(|| self.sum(first, Sign::Signed, ty)),
            Opcode::ZExt => {
                let is_also_signed = inst.is_nneg() && first.as_inst().is_some_and(Inst::has_nsw);
                Some(self.sum(first, if is_also_signed { Sign::Signed } else { Sign::Unsigned }, ty))
            }
            // An extension passes only through arithmetic that does not wrap. A disjoint `or` never does.
            opcode if opcode != Opcode::Or && inst.ty() != ty && !cannot_wrap => None,
            Opcode::Shl => Some(self.sum(first, sign, ty).scaled(shift_factor(inst)?)),
            opcode => {
                let (a, b) = (self.sum(first, sign, ty), self.sum(inst.operand(1), sign, ty));
                Some(match opcode {
                    Opcode::Mul => a.times(&b),
                    Opcode::Sub => a.minus(&b),
                    _ => a.plus(&b),
                })
            }
        }
    }
}
