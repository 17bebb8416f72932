//! Statements and their accesses.

use super::{ArrayId, Body, Errno, LoopId, Node, NodeId, Scop, StmtId, TypeId};
use crate::Result;
use polly_isl::{Dim, Map, PwAff, Set};

/// A bit for each of `counters`.
pub(crate) fn counter_mask(counters: impl IntoIterator<Item = usize>) -> u32 {
    counters.into_iter().fold(0, |mask, counter| mask | 1 << counter)
}

/// The type of an accessed value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub id: TypeId,
    pub bytes: i64,
}

#[derive(Clone, Debug)]
pub struct Access {
    pub array: ArrayId,
    /// Functions of the statement's counters, outermost first.
    pub subscripts: Vec<PwAff>,
    /// An element longer than the array's cells covers several, along the last subscript.
    pub element: Element,
    pub alignment: u32,
    /// The source asks for it to pass the caches by, so its cell is no place for a running value.
    pub is_streaming: bool,
    /// The source's load or store, for its debug location.
    pub origin: Option<super::OpId>,
}

impl Access {
    /// An access with no known alignment and no hint.
    pub fn plain(array: ArrayId, subscripts: Vec<PwAff>, element: Element, origin: Option<super::OpId>) -> Access {
        Access { array, subscripts, element, alignment: 1, is_streaming: false, origin }
    }

    /// Whether the two are written alike. Others may still meet.
    pub fn same_cell(&self, other: &Access) -> bool {
        (self.array, self.element) == (other.array, other.element)
            && self.subscripts.iter().zip(&other.subscripts).all(|(a, b)| a.plain_is_equal(b) == Ok(true))
    }

    /// How many of its array's cells the access covers.
    pub fn width(&self, scop: &Scop) -> i64 {
        scop.array(self.array).layout().map_or(1, |layout| self.element.bytes / layout.cell_bytes)
    }

    /// The counter that a subscript equals, if it is just that.
    pub fn counter_of(&self, subscript: usize) -> Result<Option<usize>> {
        let function = &self.subscripts[subscript];
        let dims = function.dim(Dim::In)?;
        Ok((0..dims).find(|&counter| function.plain_is_equal(&PwAff::variable(dims, counter)) == Ok(true)))
    }
}

/// Names an access within its statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Read(NodeId),
    Write(usize),
    /// The old value of a cell that a conditional write may leave in place.
    Kept(usize),
    Errno,
}

/// An access as a relation `Stmt[counters] -> Array[cell]`.
#[derive(Clone, Debug)]
pub struct Touch {
    pub slot: Slot,
    pub array: ArrayId,
    pub relation: Map,
}

impl Touch {
    pub fn is_write(&self) -> bool {
        matches!(self.slot, Slot::Write(_) | Slot::Errno)
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub id: StmtId,
    /// The enclosing loops, outermost first.
    pub loops: Vec<LoopId>,
    pub domain: Set,
    pub body: Body,
}

impl Statement {
    pub fn name(&self) -> String {
        format!("S{}", self.id.0)
    }

    pub fn depth(&self) -> usize {
        self.loops.len()
    }

    pub fn shared_loops(&self, other: &Statement) -> usize {
        self.loops.iter().zip(&other.loops).take_while(|(a, b)| a == b).count()
    }

    pub fn reads(&self) -> impl Iterator<Item = (NodeId, &Access)> {
        self.body.nodes().filter_map(|(id, node)| if let Node::Read(access) = node { Some((id, access)) } else { None })
    }

    /// The reads, then the writes.
    pub fn accesses(&self) -> impl Iterator<Item = (Slot, &Access)> {
        let writes = self.body.writes.iter().enumerate().map(|(index, write)| (Slot::Write(index), &write.access));
        self.reads().map(|(id, access)| (Slot::Read(id), access)).chain(writes)
    }

    pub fn writes(&self, array: ArrayId) -> bool {
        self.body.writes.iter().any(|write| write.access.array == array)
    }

    pub fn relation(&self, access: &Access, scop: &Scop) -> Map {
        let mut relation = Map::from_functions(self.depth(), &access.subscripts).intersect_domain(&self.domain);
        let first = relation.clone();
        // Wide accesses are rare and short: a vector, or a small struct.
        for extra in 1..access.width(scop) {
            let dims = access.subscripts.len();
            let shift = |dim| {
                PwAff::variable(dims, dim).add(&PwAff::constant(dims, i128::from(dim + 1 == dims) * extra as i128))
            };
            let next = first.apply_range(&Map::from_functions(dims, &(0..dims).map(shift).collect::<Vec<_>>()));
            relation = relation.union(&next).coalesce();
        }
        relation
    }

    /// Everything that the statement does to the arrays that `wanted` accepts. Reads come first.
    pub fn touches(&self, scop: &Scop, wanted: impl Fn(ArrayId) -> bool) -> Vec<Touch> {
        let conditional = self.body.writes.iter().enumerate().filter(|_| self.body.condition.is_some());
        let kept = conditional.map(|(index, write)| (Slot::Kept(index), &write.access));
        let accesses = kept.chain(self.accesses()).filter(|(_, access)| wanted(access.array));
        let errno = self.body.nodes().find_map(|(_, node)| match node {
            Node::Op(super::Operation { errno: Errno::Ordered(array), .. }, _) if wanted(*array) => Some(*array),
            _ => None,
        });
        accesses
            .map(|(slot, access)| Touch { slot, array: access.array, relation: self.relation(access, scop) })
            .chain(errno.map(|array| Touch { slot: Slot::Errno, array, relation: self.domain.as_domain() }))
            .collect()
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
