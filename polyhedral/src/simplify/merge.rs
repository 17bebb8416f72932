//! Join neighbouring statements that pass a value along or share a costly one.
//!
//! ```text
//! t[i][j] = sqrt(x);                       r = sqrt(x);
//! u[i] += a / t[i][j];              =>     u[i], v[i] = u[i] + a / r, v[i] + b / r;
//! v[i] += b / t[i][j];
//! ```
//!
//! The two run back to back in the same instances, so joining them moves only the second one's reads, ahead of
//! the first one's writes. That is legal if each such read takes the written value directly or meets no write.

use super::{counters_used, without_unread_temporaries};
use crate::Result;
use crate::model::{Access, Body, Node, NodeId, OpClass, Scop, Statement};

pub(super) fn merge_neighbours(mut scop: Scop) -> Result<Scop> {
    let mut position = 1;
    while position < scop.statements.len() {
        match merged(&scop, &scop.statements[position - 1], &scop.statements[position])? {
            Some(both) => {
                scop.statements.splice(position - 1..=position, [both]);
                position = (position - 1).max(1);
            }
            None => position += 1,
        }
    }
    Ok(without_unread_temporaries(scop))
}

fn merged(scop: &Scop, first: &Statement, second: &Statement) -> Result<Option<Statement>> {
    if first.loops != second.loops || !related(scop, first, second)? || !first.domain.is_equal(&second.domain)? {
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

fn related(scop: &Scop, first: &Statement, second: &Statement) -> Result<bool> {
    let is_fleeting =
        |access: &Access| scop.array(access.array).is_temporary() && access.subscripts.len() == first.depth();
    let passes_value = second.reads().any(|(_, read)| is_fleeting(read) && first.writes(read.array));
    let same_test = first.body.condition.is_some() && second.body.condition.is_some();
    Ok(passes_value || same_test || shares_work(first, second)?)
}

/// Whether keeping the two apart would compute much twice.
fn shares_work(first: &Statement, second: &Statement) -> Result<bool> {
    const MUCH: usize = 4;
    let operations = |body: &Body| -> Vec<_> {
        body.nodes()
            .filter_map(|(at, node)| if let Node::Op(op, _) = node { Some((at, op.id, op.class)) } else { None })
            .collect()
    };
    let (earlier, mut shared) = (operations(&first.body), operations(&second.body));
    shared.retain(|(_, id, _)| earlier.iter().any(|(_, other, _)| other == id));
    if shared.iter().any(|(.., class)| matches!(class, OpClass::Divide | OpClass::Call | OpClass::Gather)) {
        return Ok(true);
    }
    if shared.len() < MUCH {
        return Ok(false);
    }
    // A product's operands, such as a complex `alpha * b[k][j]`, are computed once for many instances. Left apart,
    // the real and the imaginary part can each have a matrix kernel.
    let masks = counters_used(second)?;
    let is_reused = |at: NodeId| second.depth() >= 3 && (masks[at.index()].count_ones() as usize) < second.depth();
    Ok(shared.iter().filter(|(at, ..)| !is_reused(*at)).count() >= MUCH)
}
