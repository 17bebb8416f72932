//! Forwarding: read an array cell in place of a temporary that holds a copy of it.
//!
//! ```text
//! t = a[0];                              for (i = 1; i < n; i++)
//! for (i = 1; i < n; i++) {        =>      b[i] = a[i - 1] + a[i];
//!   b[i] = t + a[i];  t = a[i];
//! }
//! ```
//!
//! This undoes load elimination and hoisting, whose temporaries tie iterations together. It is legal when the
//! cell still holds the value at the new read, which the checker decides.

use crate::check::Proved;
use crate::dependence::dataflow::{self, Producer};
use crate::model::{Access, NodeId, Result, Scop, Slot, Statement, StmtId, Touch};
use polly_isl::Map;

/// Each round takes one link out of every chain of copies.
const MAX_ROUNDS: usize = 6;

pub(super) fn forward(mut scop: Proved) -> Result<Proved> {
    for _ in 0..MAX_ROUNDS {
        let mut changed = false;
        for position in 0..scop.statements.len() {
            // Forwarding renumbers the nodes, so reads are found again by what they are.
            let reads: Vec<Access> = scop.statements[position].reads().map(|(_, read)| read.clone()).collect();
            for read in reads {
                if let Some((node, source, copies)) = original(&scop, &scop.statements[position], &read)? {
                    changed |= scop.redirect(position, node, source, &copies)?;
                }
            }
        }
        if !changed {
            break;
        }
        scop.drop_unread_temporaries();
    }
    Ok(scop)
}

/// Spares most reads the search for their origins: those of an accumulator, and those that follow a computation.
fn may_see_only_copies(scop: &Scop, reader: &Statement, read: &Access) -> bool {
    let is_copy = |writer: &Statement| writer.copied().is_some();
    let earlier = scop.statements.iter().take_while(|other| other.id != reader.id);
    let latest = earlier.filter(|other| other.writes(read.array)).last();
    let accumulates = reader.writes(read.array) && !is_copy(reader) && reader.depth() > read.subscripts.len();
    !accumulates && latest.is_none_or(is_copy)
}

/// The node of `read`, the cell that it sees copies of, and the statements that make those copies.
fn original(scop: &Scop, reader: &Statement, read: &Access) -> Result<Option<(NodeId, Access, Vec<StmtId>)>> {
    let node = reader.reads().find(|(_, other)| other.same_cell(read)).map(|(node, _)| node);
    let Some(node) = node.filter(|_| scop.array(read.array).is_temporary() && may_see_only_copies(scop, reader, read))
    else {
        return Ok(None);
    };
    let old_read = Touch { slot: Slot::Read(node), array: read.array, relation: reader.relation(read, scop) };
    let mut copies: Vec<StmtId> = Vec::new();
    let mut original: Option<(Access, Map)> = None;
    for (producer, instances) in dataflow::origins(scop, reader, &old_read)? {
        let Producer::Write(id, _) = producer else { return Ok(None) };
        let copy = scop.statement(id);
        let Some((_, source)) = copy.copied().filter(|(_, source)| source.width(scop) == 1) else { return Ok(None) };
        let cells = instances.apply_range(&copy.relation(source, scop));
        original = match original {
            None => Some((source.clone(), cells)),
            Some((first, all)) if first.array == source.array => {
                Some((Access { alignment: first.alignment.min(source.alignment), ..first }, all.union(&cells)))
            }
            Some(_) => return Ok(None),
        };
        copies.push(id);
    }
    let Some((source, cells)) = original.filter(|(source, _)| source.array != read.array) else { return Ok(None) };
    let Some(subscripts) = as_subscripts(&cells)? else { return Ok(None) };
    Ok(Some((node, Access { subscripts, ..source }, copies)))
}

/// Writes a single-valued relation as one affine function per output, if it is that simple.
fn as_subscripts(relation: &polly_isl::Map) -> Result<Option<Vec<polly_isl::PwAff>>> {
    let hull = relation.affine_hull();
    if !hull.is_single_valued()? {
        return Ok(None);
    }
    let mut subscripts = Vec::new();
    for function in hull.functions()? {
        let [(_, only)] = &function.pieces()?[..] else { return Ok(None) };
        subscripts.push(only.to_pw_aff().drop_unused_params());
    }
    Ok(Some(subscripts))
}
