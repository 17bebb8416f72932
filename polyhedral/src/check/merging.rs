//! Joins two neighbouring statements.
//!
//! The two run back to back in the same instances, so joining them moves only the second one's reads, ahead of
//! the first one's writes. That is legal if each such read takes the written value directly or meets no write.

use crate::model::{Body, NodeId, Result, Scop, Statement};

/// One statement that does the work of two neighbours, if that is legal.
pub(super) fn merged(scop: &Scop, first: &Statement, second: &Statement) -> Result<Option<Statement>> {
    if first.loops != second.loops || !first.domain.is_equal(&second.domain)? {
        return Ok(None);
    }
    let mut passed: Vec<(NodeId, NodeId)> = Vec::new();
    for (node, read) in second.reads() {
        for write in first.body.writes.iter().rev().filter(|write| write.access.array == read.array) {
            if write.access.same_cell(read) {
                passed.push((node, write.value));
                break;
            }
            if !first.relation(&write.access, scop).intersect(&second.relation(read, scop)).is_empty()? {
                return Ok(None);
            }
        }
    }
    let mut body: Body = first.body.clone();
    let copies = body.import(&second.body, |_, id, _| passed.iter().find(|(read, _)| *read == id).map(|pair| pair.1));
    // A condition that reads what the first statement wrote becomes another node, and so differs.
    if second.body.condition.map(|condition| copies[condition.index()]) != first.body.condition {
        if !only_feeds(scop, first, second, passed.len()) {
            return Ok(None);
        }
        body.writes.clear();
    }
    body.adopt_results(&second.body, &copies);
    Ok(Some(Statement { body: body.pruned(), ..second.clone() }))
}

/// Whether `first` always runs, and does nothing but compute the `passed` values that `second` reads.
fn only_feeds(scop: &Scop, first: &Statement, second: &Statement, passed: usize) -> bool {
    let is_private = |array| {
        let is_ours = scop.array(array).is_temporary() && !scop.array(array).live_out;
        let others_ignore = scop.users(array).all(|user| user.id == first.id || user.id == second.id);
        is_ours && others_ignore && !second.writes(array) && first.reads().all(|(_, read)| read.array != array)
    };
    let fed = second.reads().filter(|(_, read)| first.writes(read.array)).count();
    let is_pure = first.body.condition.is_none() && !first.body.sets_errno();
    is_pure && fed == passed && first.body.writes.iter().all(|write| is_private(write.access.array))
}
