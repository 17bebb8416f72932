//! Pairs of instances that must keep their order: they touch one cell, and at least one writes it.
//!
//! Scalars are already expanded, so these memory-based dependences allow the same orders as value-based ones,
//! and they are far cheaper to compute.

use super::dataflow::{Producer, origins};
use crate::model::{ArrayId, Result, Scop, Slot, Statement, StmtId, Touch};
use itertools::Itertools;
use polly_isl::{Dim, Map};

/// Which of the two accesses write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Read after write.
    Flow,
    /// Write after read.
    Anti,
    /// Write after write.
    Output,
    /// Between updates of one reduction, which may run in any order but not at the same time.
    Reduction,
}

/// Pairs of instances that touch one cell, and must keep their order.
#[derive(Clone, Debug)]
pub struct Dependence {
    /// Which of the two write.
    pub kind: Kind,
    /// What they touch.
    pub array: ArrayId,
    /// The earlier access.
    pub source: (StmtId, Slot),
    /// The later one.
    pub sink: (StmtId, Slot),
    /// `source instance -> sink instance`.
    pub relation: Map,
}

/// The pairs of `pairs` in which the instance of `first` runs before that of `second` in the source.
pub(crate) fn in_source_order(scop: &Scop, first: &Statement, second: &Statement, pairs: &Map) -> Result<Option<Map>> {
    let mut levels = Vec::new();
    let mut undecided = pairs.clone();
    for depth in 0..first.shared_loops(second) {
        levels.push(undecided.order_lt(Dim::In, depth, Dim::Out, depth));
        undecided = undecided.equate(Dim::In, depth, Dim::Out, depth);
    }
    if scop.position(first.id) < scop.position(second.id) {
        levels.push(undecided);
    }
    let mut ordered: Option<Map> = None;
    for level in levels {
        if !level.is_empty()? {
            ordered = Some(ordered.map_or(level.clone(), |all| all.union(&level)));
        }
    }
    Ok(ordered)
}

/// A statement's touches of written arrays, without the reads that a write of the same cell stands for.
fn ordering_touches(scop: &Scop, statement: &Statement) -> Vec<Touch> {
    let mut touches = statement.touches(scop, |array| scop.is_written(array) || scop.users(array).next().is_none());
    touches.retain(|touch| !matches!(touch.slot, Slot::Kept(_)));
    touches
}

/// All the dependences of a model.
pub fn compute(scop: &Scop) -> Result<Vec<Dependence>> {
    let facts = scop.facts();
    let touches = scop.statements.iter().map(|statement| (statement, ordering_touches(scop, statement))).collect_vec();
    let mut dependences = Vec::new();
    for ((first, first_touches), (second, second_touches)) in touches.iter().cartesian_product(&touches) {
        if first.shared_loops(second) == 0 && scop.position(first.id) >= scop.position(second.id) {
            continue;
        }
        let reduces = first.id == second.id && first.reduction().is_some();
        for (a, b) in first_touches.iter().cartesian_product(second_touches).filter(|(a, b)| a.array == b.array) {
            let kind = match (a.is_write(), b.is_write()) {
                (false, false) => continue,
                _ if reduces && a.slot != Slot::Errno => Kind::Reduction,
                (true, false) => Kind::Flow,
                (false, true) => Kind::Anti,
                (true, true) => Kind::Output,
            };
            let same_cell = a.relation.apply_range(&b.relation.reverse()).intersect_params(&facts);
            if let Some(relation) = in_source_order(scop, first, second, &same_cell)? {
                let (source, sink) = ((first.id, a.slot), (second.id, b.slot));
                dependences.push(Dependence { kind, array: a.array, source, sink, relation });
            }
        }
    }
    Ok(dependences)
}

impl Dependence {
    /// As text, for `print<polly-dependences>`.
    pub fn display(&self, scop: &Scop) -> String {
        let kind = match self.kind {
            Kind::Flow => "RAW",
            Kind::Anti => "WAR",
            Kind::Output => "WAW",
            Kind::Reduction => "reduction",
        };
        let relation = self.relation.coalesce().drop_unused_params();
        let (source, sink) = (scop.statement(self.source.0).name(), scop.statement(self.sink.0).name());
        format!(
            "{kind} on {}: {}",
            scop.array(self.array).name,
            relation.named(Dim::In, &source).named(Dim::Out, &sink)
        )
    }
}

/// `dependences` without the pairs in which a read follows a write whose value it never sees. The rest imply these.
pub fn to_last_writers(scop: &Scop, dependences: Vec<Dependence>) -> Result<Vec<Dependence>> {
    let mut kept = Vec::new();
    for mut dependence in dependences {
        let reader = scop.statement(dependence.sink.0);
        let reads = reader.touches(scop, |array| array == dependence.array);
        let is_certain = scop.users(dependence.array).all(|user| user.body.condition.is_none());
        let read = reads.iter().find(|read| read.slot == dependence.sink.1);
        if let Some(read) = read.filter(|_| dependence.kind == Kind::Flow && is_certain) {
            let writer = Producer::Write(dependence.source.0, dependence.source.1);
            let Some((_, sees)) = origins(scop, reader, read)?.into_iter().find(|(each, _)| *each == writer) else {
                continue;
            };
            dependence.relation = dependence.relation.intersect(&sees.reverse());
        }
        kept.push(dependence);
    }
    Ok(kept)
}
