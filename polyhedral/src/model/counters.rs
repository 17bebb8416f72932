//! Which counters a value depends on, and how far they range.

use super::access::Access;
use super::body::{Body, Node, Write};
use super::error::{Error, Result};
use super::ids::{LoopId, NodeId};
use super::scop::Scop;
use super::statement::Statement;
use polly_isl::{Dim, PwAff, Set, Val};

/// A bit for each of `counters`.
pub(crate) fn counter_mask(counters: impl IntoIterator<Item = usize>) -> u32 {
    counters.into_iter().fold(0, |mask, counter| mask | 1 << counter)
}

/// For each node, a bit for each counter that its value depends on.
pub fn counters_used(statement: &Statement) -> Result<Vec<u32>> {
    let mask = |involves: &dyn Fn(usize) -> polly_isl::Result<bool>| {
        (0..statement.depth()).try_fold(0, |mask, dim| Ok::<_, Error>(mask | u32::from(involves(dim)?) << dim))
    };
    let of_function = |function: &PwAff| mask(&|dim| function.involves_dims(Dim::In, dim, 1));
    let mut masks: Vec<u32> = Vec::new();
    for (_, node) in statement.body.nodes() {
        masks.push(match node {
            Node::Integer(value, _) => of_function(value)?,
            Node::Within(set) => mask(&|dim| set.involves_dims(Dim::Out, dim, 1))?,
            Node::Read(access) => access.subscripts.iter().try_fold(0, |all, f| of_function(f).map(|own| all | own))?,
            _ => node.operands().iter().fold(0, |all, operand| all | masks[operand.index()]),
        });
    }
    Ok(masks)
}

/// A new statement for `scop` that writes the node `root` of `user` to `cell`, in loops over the `counters` alone.
pub(crate) fn extracted(scop: &mut Scop, user: &Statement, root: NodeId, counters: u32, cell: Access) -> Statement {
    let inside = user.body.reach([root], Node::operands);
    let mut body = Body::default();
    let value = body.import(&user.body, |_, id, _| (!inside[id.index()]).then_some(NodeId(u32::MAX)))[root.index()];
    body.writes.push(Write { access: cell, value });
    let (used, unused): (Vec<usize>, Vec<usize>) = (0..user.depth()).partition(|dim| counters >> dim & 1 == 1);
    let project = |set: &Set| unused.iter().rev().fold(set.clone(), |set, &dim| set.project_out(Dim::Out, dim, 1));
    let body =
        body.map_counters(|f| unused.iter().rev().fold(f.clone(), |f, &dim| f.drop_dims(Dim::In, dim, 1)), project);
    let first = scop.loops.len();
    for dim in used {
        scop.loops.push(scop.loops[user.loops[dim].index()].copy_of(user.loops[dim]));
    }
    let loops = (first..scop.loops.len()).map(LoopId::new).collect();
    Statement { id: scop.fresh_statement_id(), loops, domain: project(&user.domain).coalesce(), body }
}

/// How far the points of a domain can lie apart, whatever the sizes.
pub(crate) struct Extents {
    depth: usize,
    distances: Set,
}

impl Extents {
    pub fn new(domain: &Set, depth: usize) -> Extents {
        Extents { depth, distances: domain.times(domain).deltas().for_any_params() }
    }

    /// The most values of `counter` while the counters that `same` accepts stand still.
    pub fn of(&self, counter: usize, same: impl Fn(usize) -> bool) -> Result<Option<i64>> {
        let still = (0..self.depth).filter(|&dim| same(dim));
        let distances = still.fold(self.distances.clone(), |all, dim| all.fix(Dim::Out, dim, &Val::from(0)));
        let widest = distances.dim_max_val(counter).to_bound()?;
        Ok(widest.filter(|&widest| widest < 1 << 28).map(|widest| widest as i64 + 1))
    }
}
