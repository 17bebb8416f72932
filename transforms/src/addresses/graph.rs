//! Address arithmetic as a graph in which equal expressions are one node. It holds both the old and the new code.

use indexmap::IndexSet;
use polly_llvm::{Type, TypeKind, Value};

/// A node's operands have smaller ids than the node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct NodeId(usize);

/// All arithmetic wraps.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Node {
    Leaf(Value),
    Constant(i64),
    Add(NodeId, NodeId),
    Multiply(NodeId, NodeId),
    Scale(NodeId, i64),
    Extend(NodeId, Sign),
    /// A pointer and a number of bytes.
    Offset(NodeId, NodeId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl Node {
    pub fn operands(self) -> impl Iterator<Item = NodeId> {
        let pair = match self {
            Node::Leaf(_) | Node::Constant(_) => [None, None],
            Node::Scale(a, _) | Node::Extend(a, _) => [Some(a), None],
            Node::Add(a, b) | Node::Multiply(a, b) | Node::Offset(a, b) => [Some(a), Some(b)],
        };
        pair.into_iter().flatten()
    }
}

/// The width of an integer type of at most 64 bits.
pub fn width(ty: Type) -> Option<u32> {
    if let TypeKind::Int(bits @ 2..=64) = ty.kind() { Some(bits) } else { None }
}

/// The signed value of the low bits that fit `ty`.
pub fn wrap(value: i64, ty: Type) -> i64 {
    let unused = 64 - width(ty).unwrap_or(64);
    (value << unused) >> unused
}

#[derive(Default)]
pub struct Graph {
    nodes: IndexSet<(Node, Type)>,
}

impl Graph {
    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id.0].0
    }

    pub fn ty(&self, id: NodeId) -> Type {
        self.nodes[id.0].1
    }

    fn intern(&mut self, node: Node, ty: Type) -> NodeId {
        NodeId(self.nodes.insert_full((node, ty)).0)
    }

    pub fn leaf(&mut self, value: Value) -> NodeId {
        match value.as_const_int().filter(|_| width(value.ty()).is_some()) {
            Some(constant) => self.constant(constant as i64, value.ty()),
            None => self.intern(Node::Leaf(value), value.ty()),
        }
    }

    pub fn constant(&mut self, value: i64, ty: Type) -> NodeId {
        self.intern(Node::Constant(wrap(value, ty)), ty)
    }

    pub fn as_constant(&self, id: NodeId) -> Option<i64> {
        if let Node::Constant(value) = self.node(id) { Some(value) } else { None }
    }

    /// A constant operand comes second.
    pub fn add(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match (self.as_constant(a), self.as_constant(b)) {
            (Some(x), Some(y)) => self.constant(x.wrapping_add(y), self.ty(a)),
            (Some(_), None) => self.add(b, a),
            (None, Some(0)) => a,
            (None, Some(_)) => self.intern(Node::Add(a, b), self.ty(a)),
            (None, None) => self.intern(Node::Add(a.min(b), a.max(b)), self.ty(a)),
        }
    }

    pub fn find_sum(&self, a: NodeId, b: NodeId) -> Option<NodeId> {
        let forms = [Node::Add(a, b), Node::Add(b, a), Node::Offset(a, b)];
        forms.into_iter().find_map(|node| self.nodes.get_index_of(&(node, self.ty(a)))).map(NodeId)
    }

    pub fn multiply(&mut self, a: NodeId, b: NodeId) -> NodeId {
        match (self.as_constant(a), self.as_constant(b)) {
            (_, Some(factor)) => self.scale(a, factor),
            (Some(factor), _) => self.scale(b, factor),
            _ => self.intern(Node::Multiply(a.min(b), a.max(b)), self.ty(a)),
        }
    }

    pub fn scale(&mut self, a: NodeId, factor: i64) -> NodeId {
        let ty = self.ty(a);
        match (self.as_constant(a), wrap(factor, ty)) {
            (Some(value), _) => self.constant(value.wrapping_mul(factor), ty),
            (_, 0) => self.constant(0, ty),
            (_, 1) => a,
            (_, factor) => self.intern(Node::Scale(a, factor), ty),
        }
    }

    pub fn extend(&mut self, a: NodeId, sign: Sign, ty: Type) -> NodeId {
        match (self.as_constant(a), sign) {
            _ if self.ty(a) == ty => a,
            (Some(value), Sign::Signed) => self.constant(value, ty),
            (Some(value), Sign::Unsigned) => {
                let unused = 64 - width(self.ty(a)).unwrap_or(64);
                self.constant(((value as u64) << unused >> unused) as i64, ty)
            }
            (None, _) => self.intern(Node::Extend(a, sign), ty),
        }
    }

    pub fn offset(&mut self, pointer: NodeId, bytes: NodeId) -> NodeId {
        let ty = self.ty(pointer);
        if self.as_constant(bytes) == Some(0) { pointer } else { self.intern(Node::Offset(pointer, bytes), ty) }
    }
}
