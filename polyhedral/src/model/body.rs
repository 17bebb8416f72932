//! What one instance of a statement computes, as an expression graph.

use super::access::{Access, Element};
use super::ids::{ArrayId, InputId, NodeId, OpId};
use polly_isl::{PwAff, Set};

/// What an operation costs, and whether it has a vector form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpClass {
    /// Integer arithmetic, comparisons, selects and casts.
    Simple,
    /// Also a division by a constant.
    IntegerMultiply,
    /// Floating-point addition and multiplication.
    Float,
    /// Division, remainder and square root.
    Divide,
    /// A math function or another pure call.
    Call,
    /// A read at a computed address, from memory that the region does not write.
    Gather,
    /// Any other instruction without effects.
    Opaque,
}

/// An associative and commutative operation whose order may change without a visible effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reducer {
    /// Operations of one family commute with each other.
    pub family: &'static str,
    /// A bit for each operand that may be the running value.
    pub running_operands: u8,
}

/// How a call affects `errno`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errno {
    /// It never sets it.
    Untouched,
    /// Every call in the region can only set it to the same value, so they may run in any order.
    Uniform,
    /// The last failing call decides.
    Ordered(ArrayId),
}

/// An instruction of the source, as far as this crate needs to know it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operation {
    /// The caller's name for it.
    pub id: OpId,
    /// The same for operations that give the same result from the same operands.
    pub likeness: OpId,
    /// For printing.
    pub name: String,
    /// What it costs.
    pub class: OpClass,
    /// The result's type, if it can be kept in memory.
    pub result: Option<Element>,
    /// If it may be reordered.
    pub reducer: Option<Reducer>,
    /// It can be done on vectors.
    pub has_vector_form: bool,
    /// It may raise a floating-point exception, so it must run on no operands but the source's.
    pub may_raise: bool,
    /// It may raise one for a quiet NaN, as comparisons do.
    pub rejects_nan: bool,
    /// A bit for each operand in which a quiet NaN keeps it from raising one, whatever numbers the others are.
    pub silencers: u8,
    /// Its only possible effect.
    pub errno: Errno,
}

impl Operation {
    /// A square root is one instruction, and whether any failed can be put in `errno` when the region is over.
    pub fn defers_errno(&self) -> bool {
        self.errno == Errno::Uniform && self.class == OpClass::Divide
    }
}

/// A value within one instance.
#[derive(Clone, Debug)]
pub enum Node {
    /// A value from outside the region.
    Input(InputId),
    /// A constant.
    Bool(bool),
    /// A function of the counters and parameters, truncated to a width in bits.
    Integer(PwAff, u32),
    /// Whether the instance lies in a set.
    Within(Set),
    /// What a cell holds before the instance writes.
    Read(Access),
    /// An operation with its operands.
    Op(Operation, Vec<NodeId>),
    /// A condition and two alternatives. Only the chosen one is evaluated, so the other may trap.
    Choose([NodeId; 3]),
}

impl Node {
    /// The nodes that it is computed from.
    pub fn operands(&self) -> &[NodeId] {
        match self {
            Node::Op(_, operands) => operands,
            Node::Choose(operands) => operands,
            _ => &[],
        }
    }

    /// Whether it can be evaluated anywhere, at next to no cost.
    pub fn is_free(&self) -> bool {
        matches!(self, Node::Input(_) | Node::Bool(_) | Node::Integer(..) | Node::Within(_))
    }

    /// Whether it is a call that may.
    pub fn sets_errno(&self) -> bool {
        matches!(self, Node::Op(operation, _) if operation.errno != Errno::Untouched)
    }

    fn same_as(&self, other: &Node) -> bool {
        match (self, other) {
            (Node::Input(a), Node::Input(b)) => a == b,
            (Node::Bool(a), Node::Bool(b)) => a == b,
            (Node::Integer(a, x), Node::Integer(b, y)) => x == y && a.plain_is_equal(b) == Ok(true),
            (Node::Within(a), Node::Within(b)) => a.plain_is_equal(b) == Ok(true),
            (Node::Read(a), Node::Read(b)) => a.same_cell(b),
            (Node::Op(a, x), Node::Op(b, y)) => a.id == b.id && x == y,
            (Node::Choose(x), Node::Choose(y)) => x == y,
            _ => false,
        }
    }
}

/// A store.
#[derive(Clone, Debug)]
pub struct Write {
    /// Where to.
    pub access: Access,
    /// Of what.
    pub value: NodeId,
}

/// If `condition` holds, evaluate the calls that set `errno` and the values to write, then write them in order.
/// So every read comes before every write. Operands come before their users, and equal nodes are stored once.
#[derive(Clone, Debug, Default)]
pub struct Body {
    nodes: Vec<Node>,
    /// Without one, every instance runs.
    pub condition: Option<NodeId>,
    /// In order.
    pub writes: Vec<Write>,
}

impl std::ops::Index<NodeId> for Body {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Body {
    /// The id of `node`, or of an equal one that is there already.
    pub fn add(&mut self, node: Node) -> NodeId {
        NodeId::new(self.nodes.iter().position(|known| known.same_as(&node)).unwrap_or_else(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        }))
    }

    /// Each after its operands.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> + ExactSizeIterator + Clone {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId::new(index), node))
    }

    /// The nodes that are evaluated for their own sake once the condition holds.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        let effects = self.nodes().filter(|(_, node)| node.sets_errno()).map(|(id, _)| id);
        effects.chain(self.writes.iter().map(|write| write.value))
    }

    /// Whether any of its calls may.
    pub fn sets_errno(&self) -> bool {
        self.nodes.iter().any(Node::sets_errno)
    }

    /// Marks what `roots` are computed from, following the operands that `follow` gives.
    pub fn reach(&self, roots: impl IntoIterator<Item = NodeId>, follow: impl Fn(&Node) -> &[NodeId]) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len()];
        roots.into_iter().for_each(|root| reached[root.index()] = true);
        for (id, node) in self.nodes().rev() {
            if reached[id.index()] {
                follow(node).iter().for_each(|operand| reached[operand.index()] = true);
            }
        }
        reached
    }

    /// Marks the nodes that every instance evaluates.
    pub fn always_evaluated(&self) -> Vec<bool> {
        let roots: Vec<NodeId> = self.condition.map_or_else(|| self.roots().collect(), |condition| vec![condition]);
        self.reach(roots, |node| if let Node::Choose(operands) = node { &operands[..1] } else { node.operands() })
    }

    /// The conditions that guard an operation which may raise an exception. LLVM's vectorizer would run it whatever
    /// they say.
    pub fn protecting_conditions(&self) -> Vec<NodeId> {
        let always = self.always_evaluated();
        let raises = |roots: Vec<NodeId>| {
            let needed = self.reach(roots, Node::operands);
            let mut guarded = self.nodes().filter(|(id, _)| needed[id.index()] && !always[id.index()]);
            guarded.any(|(_, node)| matches!(node, Node::Op(operation, _) if operation.may_raise))
        };
        let choices = self.nodes().filter_map(|(_, node)| match node {
            Node::Choose([condition, arms @ ..]) => raises(arms.into()).then_some(*condition),
            _ => None,
        });
        choices.chain(self.condition.filter(|_| raises(self.roots().collect()))).collect()
    }

    /// Copies all of `source` into this body, and returns where each node went. `replace` may supply a node of
    /// this body in place of one.
    pub fn import(
        &mut self,
        source: &Body,
        mut replace: impl FnMut(&mut Body, NodeId, &Node) -> Option<NodeId>,
    ) -> Vec<NodeId> {
        let mut copies: Vec<NodeId> = Vec::with_capacity(source.nodes.len());
        for (id, node) in source.nodes() {
            let copy = replace(self, id, node).unwrap_or_else(|| {
                self.add(match node {
                    Node::Op(op, operands) => {
                        Node::Op(op.clone(), operands.iter().map(|id| copies[id.index()]).collect())
                    }
                    Node::Choose(operands) => Node::Choose(operands.map(|id| copies[id.index()])),
                    leaf => leaf.clone(),
                })
            });
            copies.push(copy);
        }
        copies
    }

    /// This body with some nodes replaced, and without the nodes that nothing needs any more.
    #[must_use]
    pub fn rewritten(&self, replace: impl FnMut(&mut Body, NodeId, &Node) -> Option<NodeId>) -> Body {
        self.rewritten_with_effects(replace, |_| true)
    }

    /// As [`Body::rewritten`], but a call that sets `errno` stays for that alone only if `keep_effect` says so.
    #[must_use]
    pub fn rewritten_with_effects(
        &self,
        replace: impl FnMut(&mut Body, NodeId, &Node) -> Option<NodeId>,
        keep_effect: impl Fn(NodeId) -> bool,
    ) -> Body {
        let mut body = Body::default();
        let copies = body.import(self, replace);
        body.adopt_results(self, &copies);
        let effects = self.nodes().filter(|(id, node)| node.sets_errno() && keep_effect(*id));
        let values = body.writes.iter().map(|write| write.value);
        body.pruned_to(effects.map(|(id, _)| copies[id.index()]).chain(values))
    }

    /// Appends the writes of `source` and takes its condition, given where [`Body::import`] put its nodes.
    pub fn adopt_results(&mut self, source: &Body, copies: &[NodeId]) {
        self.condition = source.condition.map(|condition| copies[condition.index()]);
        let writes = source.writes.iter();
        self.writes
            .extend(writes.map(|write| Write { access: write.access.clone(), value: copies[write.value.index()] }));
    }

    /// This body without the nodes that nothing needs.
    #[must_use]
    pub fn pruned(&self) -> Body {
        self.pruned_to(self.roots())
    }

    fn pruned_to(&self, roots: impl Iterator<Item = NodeId>) -> Body {
        let needed = self.reach(roots.chain(self.condition), Node::operands);
        let mut body = Body::default();
        let copies = body.import(self, |_, id, _| (!needed[id.index()]).then_some(NodeId(u32::MAX)));
        body.adopt_results(self, &copies);
        body
    }

    /// This body with every access, read or write, passed through `change`.
    #[must_use]
    pub fn map_accesses(&self, change: impl Fn(&Access) -> Access) -> Body {
        let mut body = self.rewritten(|body, _, node| match node {
            Node::Read(access) => Some(body.add(Node::Read(change(access)))),
            _ => None,
        });
        body.writes.iter_mut().for_each(|write| write.access = change(&write.access));
        body
    }

    /// This body with every function of the counters passed through `function`, and every set through `set`.
    #[must_use]
    pub fn map_counters(&self, function: impl Fn(&PwAff) -> PwAff, set: impl Fn(&Set) -> Set) -> Body {
        let body = self.rewritten(|body, _, node| match node {
            Node::Integer(value, bits) => Some(body.add(Node::Integer(function(value), *bits))),
            Node::Within(within) => Some(body.add(Node::Within(set(within)))),
            _ => None,
        });
        body.map_accesses(|access| Access { subscripts: access.subscripts.iter().map(&function).collect(), ..*access })
    }
}
