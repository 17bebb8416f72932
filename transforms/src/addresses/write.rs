//! Gives accesses their new addresses.

use super::graph::{Graph, Node, NodeId, Sign};
use super::read::Code;
use polly_llvm::{Builder, Context, Inst, Opcode, Value};
use std::collections::{HashMap, HashSet};

struct Writer<'a> {
    graph: &'a Graph,
    code: &'a Code,
    builder: Builder,
    /// Values that are available, and not poison, at the current access.
    values: HashMap<NodeId, Value>,
    /// The old instructions that feed the addresses so far.
    feeding: HashSet<Inst>,
    /// The old instructions before the current access.
    earlier: HashMap<NodeId, Inst>,
}

/// `insts` is what `code` was read from. Returns how many addresses changed.
pub fn write(insts: &[Inst], graph: &Graph, code: &Code, addresses: &[NodeId], context: Context) -> usize {
    let (values, feeding, earlier) = Default::default();
    let mut writer = Writer { graph, code, builder: Builder::new(context), values, feeding, earlier };
    let (mut changed, mut passed) = (0, 0);
    for (access, &address) in code.accesses.iter().zip(addresses) {
        let between = &insts[std::mem::replace(&mut passed, access.position)..access.position];
        writer.earlier.extend(between.iter().filter_map(|&inst| Some((*code.nodes.get(&inst)?, inst))));
        let operand = usize::from(access.inst.opcode() == Opcode::Store);
        writer.trust(access.inst.operand(operand));
        if address != access.address {
            writer.builder.before(access.inst);
            writer.builder.set_location(access.inst.location());
            access.inst.set_operand(operand, writer.value(address));
            changed += 1;
            polly_polyhedral::faults::panic_if_asked("addresses");
        }
    }
    code.nodes.keys().rev().filter(|inst| writer.feeding.contains(inst)).for_each(|inst| inst.erase_if_dead());
    changed
}

impl Writer<'_> {
    /// An access to a poison address is undefined, so nothing that feeds one is poison from there on.
    fn trust(&mut self, value: Value) {
        let Some((inst, &node)) = value.as_inst().and_then(|inst| Some((inst, self.code.nodes.get(&inst)?))) else {
            return;
        };
        if self.feeding.insert(inst) {
            self.values.entry(node).or_insert(value);
            inst.operands().into_iter().for_each(|operand| self.trust(operand));
        }
    }

    fn value(&mut self, node: NodeId) -> Value {
        if let Some(&value) = self.values.get(&node) {
            return value;
        }
        let value = self.build(node);
        self.values.insert(node, value);
        value
    }

    fn build(&mut self, node: NodeId) -> Value {
        let (graph, ty) = (self.graph, self.graph.ty(node));
        let (opcode, a, b) = match graph.node(node) {
            Node::Leaf(value) => return value,
            Node::Constant(value) => return ty.const_int(value),
            Node::Extend(a, sign) => {
                let a = self.value(a);
                return self.builder.int_cast(a, ty, sign == Sign::Signed);
            }
            Node::Offset(pointer, bytes) => {
                let (pointer, bytes) = (self.value(pointer), self.value(bytes));
                return self.builder.byte_offset(pointer, bytes);
            }
            Node::Add(a, b) => match (graph.node(a), graph.node(b)) {
                (_, Node::Scale(negated, -1)) => (Opcode::Sub, self.value(a), self.value(negated)),
                (Node::Scale(negated, -1), _) => (Opcode::Sub, self.value(b), self.value(negated)),
                _ => (Opcode::Add, self.value(a), self.value(b)),
            },
            Node::Multiply(a, b) => (Opcode::Mul, self.value(a), self.value(b)),
            Node::Scale(a, -1) => (Opcode::Sub, ty.zero(), self.value(a)),
            Node::Scale(a, factor) if factor > 0 && factor.count_ones() == 1 => {
                (Opcode::Shl, self.value(a), ty.const_int(factor.trailing_zeros().into()))
            }
            Node::Scale(a, factor) => (Opcode::Mul, self.value(a), ty.const_int(factor)),
        };
        // Equal nodes agree on the order of operands, unless it does not matter.
        let is_same =
            |old: &&Inst| old.opcode() == opcode && [[a, b], [b, a]].iter().any(|pair| old.operands() == pair);
        match self.earlier.get(&node).filter(is_same) {
            Some(old) => {
                old.drop_poison_flags();
                old.value()
            }
            None => self.builder.binary(opcode, a, b),
        }
    }
}
