//! Statements.

use super::access::{Access, Slot};
use super::body::{Body, Node};
use super::ids::{ArrayId, LoopId, NodeId, StmtId};
use polly_isl::{PwAff, Set};

/// A body that runs once for each point of a domain.
#[derive(Clone, Debug)]
pub struct Statement {
    /// It outlives rewrites of the model.
    pub id: StmtId,
    /// The enclosing loops, outermost first.
    pub loops: Vec<LoopId>,
    /// The values of its counters.
    pub domain: Set,
    /// What one instance does.
    pub body: Body,
}

impl Statement {
    /// For printing, and for isl.
    pub fn name(&self) -> String {
        format!("S{}", self.id.0)
    }

    /// The number of its counters.
    pub fn depth(&self) -> usize {
        self.loops.len()
    }

    /// How many loops of the source are around both.
    pub fn shared_loops(&self, other: &Statement) -> usize {
        self.loops.iter().zip(&other.loops).take_while(|(a, b)| a == b).count()
    }

    /// Each with its node.
    pub fn reads(&self) -> impl Iterator<Item = (NodeId, &Access)> {
        self.body.nodes().filter_map(|(id, node)| if let Node::Read(access) = node { Some((id, access)) } else { None })
    }

    /// The reads, then the writes.
    pub fn accesses(&self) -> impl Iterator<Item = (Slot, &Access)> {
        let writes = self.body.writes.iter().enumerate().map(|(index, write)| (Slot::Write(index), &write.access));
        self.reads().map(|(id, access)| (Slot::Read(id), access)).chain(writes)
    }

    /// Whether it writes any cell of `array`.
    pub fn writes(&self, array: ArrayId) -> bool {
        self.body.writes.iter().any(|write| write.access.array == array)
    }

    /// The read that an unconditional `a[..] = b[..]` copies.
    pub fn copied(&self) -> Option<(NodeId, &Access)> {
        let [write] = self.body.writes.as_slice() else { return None };
        self.reads().next().filter(|(id, _)| *id == write.value && self.body.nodes().len() == 1)
    }

    /// For `cell = cell ⊕ x ⊕ ...` with a reorderable `⊕`: the operations on the way from the read to the write.
    /// Such instances commute with each other, since nothing else in the statement sees the running value.
    pub fn reduction(&self) -> Option<Vec<NodeId>> {
        let [write] = self.body.writes.as_slice() else { return None };
        let mut own_reads = self.reads().filter(|(_, access)| access.array == write.access.array);
        let (mut running, _) = own_reads.next().filter(|(_, access)| access.same_cell(&write.access))?;
        if own_reads.next().is_some() || self.body.condition == Some(running) {
            return None;
        }
        let (mut chain, mut family) = (Vec::new(), None);
        loop {
            let mut uses = self.body.nodes().flat_map(|(id, node)| {
                node.operands()
                    .iter()
                    .enumerate()
                    .filter(move |(_, used)| **used == running)
                    .map(move |(at, _)| (id, at))
            });
            let (user, position) = match (uses.next(), uses.next()) {
                (None, _) => return (running == write.value && !chain.is_empty()).then_some(chain),
                (Some(only), None) => only,
                _ => return None,
            };
            let Node::Op(operation, _) = &self.body[user] else { return None };
            let reducer = operation.reducer.filter(|reducer| reducer.running_operands >> position & 1 == 1)?;
            if *family.get_or_insert(reducer.family) != reducer.family || self.body.condition == Some(user) {
                return None;
            }
            chain.push(user);
            running = user;
        }
    }

    /// The statement on a part of its domain, with its functions simplified for that part.
    #[must_use]
    pub fn restricted(&self, domain: Set) -> Statement {
        let everywhere = |function: &PwAff| simplified_on(function, &domain);
        Statement { body: self.body.map_counters(everywhere, |set| set.gist(&domain)), domain, ..self.clone() }
    }
}

/// Drops the pieces of `function` that `domain` never reaches. A single piece is left as it is written: putting
/// in the domain's equalities would hide which counter a subscript follows.
fn simplified_on(function: &PwAff, domain: &Set) -> PwAff {
    if function.piece_count() == Ok(1) && function.domain().plain_is_universe() == Ok(true) {
        return function.clone();
    }
    let reached = function.intersect_domain(domain).coalesce();
    match reached.pieces().as_deref() {
        Ok([(_, only)]) => only.to_pw_aff(),
        Ok([]) => function.clone(),
        _ => reached.gist(domain),
    }
}
