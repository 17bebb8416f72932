//! What lanes, masks, stages and wavefronts need beyond a legal order.

use super::steady::are_apart;
use crate::model::{Access, Kind, Node, NodeId, Result, Scop, Statement, counter_mask, counters_used};
use crate::schedule::{Carries, Edge, Loop, Panels, Stage, Tree};
use itertools::Itertools;

/// What is wrong with a block or a stage of `tree`, which lies inside `outer`. What its loops claim to carry is trusted.
pub(crate) fn objection(scop: &Scop, outer: &[&Loop], tree: &Tree) -> Result<Option<&'static str>> {
    let parts = if let Tree::Sequence(parts) = tree { &parts[..] } else { std::slice::from_ref(tree) };
    for part in parts {
        let Tree::Loop(own) = part else { continue };
        let path = [outer, &[own]].concat();
        if own.is_threaded && own.carries != Carries::Nothing && !can_be_wavefront(scop, own) {
            return Ok(Some("threads on a loop that carries a dependence"));
        }
        let mut found = block(scop, &path)?;
        for stage in &own.stages {
            found = found.or(self::stage(scop, &path, stage)?);
        }
        if let Some(found) = found.map_or_else(|| objection(scop, &path, &own.body), |found| Ok(Some(found)))? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// The updates of a reduction may come in any order, and a temporary may count on the order of the tiles.
pub(crate) fn can_be_wavefront(scop: &Scop, first: &Loop) -> bool {
    let is_plain = |statement: &Statement| {
        statement.reduction().is_none()
            && statement.accesses().all(|(_, access)| !scop.array(access.array).is_temporary())
    };
    first.second_of_wavefront().is_some() && first.rows.keys().all(|&id| is_plain(scop.statement(id)))
}

fn only_statement<'a>(scop: &'a Scop, of: &Loop) -> Option<&'a Statement> {
    of.rows.keys().exactly_one().ok().map(|&id| scop.statement(id))
}

/// A bit for each counter of `statement` that one of `loops` steps through.
fn moved<'a>(statement: &Statement, loops: impl IntoIterator<Item = &'a Loop>) -> u32 {
    counter_mask(loops.into_iter().flat_map(|each| each.rows[&statement.id].counters()))
}

/// Whether the reads among `nodes` and their operands see nothing that `statement` writes in an iteration of `outer`.
fn reads_no_result(scop: &Scop, outer: &[&Loop], statement: &Statement, nodes: &[NodeId]) -> Result<bool> {
    let needed = statement.body.reach(nodes.iter().copied(), Node::operands);
    for (_, read) in statement.reads().filter(|(id, _)| needed[id.index()]) {
        for write in statement.body.writes.iter().filter(|write| write.access.array == read.array) {
            if !are_apart(scop, outer, false, (statement, read), (statement, &write.access))? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// For the last loop of `path`.
fn block(scop: &Scop, path: &[&Loop]) -> Result<Option<&'static str>> {
    let (own, outer) = path.split_last().expect("the loop is on the path");
    let Some(block) = own.block else { return Ok(None) };
    if own.tile != block.size() || own.tile < 2 {
        return Ok(Some("a block that is not its tile"));
    }
    if block.lanes == 1 && block.edge == Edge::Scalar {
        return Ok(None);
    }
    let Some(statement) = only_statement(scop, own).filter(|_| own.carries == Carries::Nothing) else {
        return Ok(Some("lanes that are not the independent instances of one statement"));
    };
    let is_staged = outer.iter().any(|outer| !outer.stages.is_empty());
    let ([write], body) = (&statement.body.writes[..], &statement.body) else {
        return Ok(Some("lanes that write twice"));
    };
    // Only under a stage is a condition tested ahead.
    if body.sets_errno() || (body.condition.is_some() && !is_staged) {
        return Ok(Some("lanes with a condition or an effect"));
    }
    let has_no_vectors = |(id, node): (NodeId, &Node)| {
        let sees_result = |(read, access): (NodeId, &Access)| {
            read != id && access.same_cell(&write.access) && body.reach([id], Node::operands)[read.index()]
        };
        !matches!(node, Node::Op(operation, _) if operation.has_vector_form) && statement.reads().any(sees_result)
    };
    if write.access.element.kind == Kind::Other || body.nodes().any(has_no_vectors) {
        return Ok(Some("lanes whose update has no vector form"));
    }
    // Idle copies repeat live ones, which is harmless if each cell is read before the loops and written after them.
    let inner = moved(statement, own.body.loops().into_iter().filter(|inner| inner.block.is_none()));
    let (results, others): (Vec<_>, Vec<_>) = statement.reads().partition(|(_, read)| read.same_cell(&write.access));
    let masks = counters_used(statement)?;
    let is_held = inner != 0
        && results.iter().any(|(id, _)| masks[id.index()] & inner == 0)
        && reads_no_result(scop, outer, statement, &others.into_iter().map(|(id, _)| id).collect_vec())?;
    Ok((!is_held).then_some("lanes whose cells cannot stay in registers"))
}

/// For a stage of the last loop of `path`.
fn stage(scop: &Scop, path: &[&Loop], stage: &Stage) -> Result<Option<&'static str>> {
    let own = path[path.len() - 1];
    let Some(statement) = only_statement(scop, own).filter(|only| only.id == stage.statement) else {
        return Ok(Some("a stage around several statements"));
    };
    if Panels::new(stage, &[path, &own.body.loops()].concat(), path.len() - 1).is_none() {
        return Ok(Some("a stage that no tiles bound"));
    }
    let (body, masks) = (&statement.body, counters_used(statement)?);
    let fixed = moved(
        statement,
        path.iter().copied().filter(|outer| outer.tile == 1 && outer.rows[&statement.id].as_counter().is_some()),
    );
    let placed = fixed | counter_mask([stage.axis, stage.depth]);
    let evaluated =
        body.reach(body.roots(), |node| if let Node::Choose(all) = node { &all[..1] } else { node.operands() });
    let values = stage.values.iter().map(|(id, _)| *id).collect_vec();
    if body.sets_errno() || values.iter().any(|id| masks[id.index()] & !placed != 0 || !evaluated[id.index()]) {
        return Ok(Some("a stage of values that cannot be computed ahead"));
    }
    let ahead = values.into_iter().chain(body.condition).collect_vec();
    Ok((!reads_no_result(scop, path, statement, &ahead)?).then_some("a stage of values that change"))
}
