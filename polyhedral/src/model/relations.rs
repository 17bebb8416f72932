//! Accesses as relations from instances to cells.

use super::access::{Access, Slot, Touch};
use super::body::{Errno, Node, Operation};
use super::ids::ArrayId;
use super::scop::Scop;
use super::statement::Statement;
use polly_isl::{Map, PwAff};

impl Access {
    /// How many of its array's cells the access covers.
    pub fn width(&self, scop: &Scop) -> i64 {
        scop.array(self.array).layout().map_or(1, |layout| self.element.bytes / layout.cell_bytes)
    }
}

impl Statement {
    /// From each instance to the cells that `access` covers.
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
            Node::Op(Operation { errno: Errno::Ordered(array), .. }, _) if wanted(*array) => Some(*array),
            _ => None,
        });
        accesses
            .map(|(slot, access)| Touch { slot, array: access.array, relation: self.relation(access, scop) })
            .chain(errno.map(|array| Touch { slot: Slot::Errno, array, relation: self.domain.as_domain() }))
            .collect()
    }
}
