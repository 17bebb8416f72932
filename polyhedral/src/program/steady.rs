//! Finds the cells that an innermost loop may keep in registers, and the conditions that it need not test again.

use crate::Result;
use crate::model::{Access, Node, Scop, Slot, Statement, StmtId};
use crate::schedule::Loop;
use crate::simplify::counters_used;
use itertools::Itertools;
use polly_isl::{Dim, Map, PwAff};

/// The cells that `access` touches in each run of a loop inside `outer`. Telling tiles apart is exact but dear.
pub(super) fn cells_by_run(scop: &Scop, outer: &[&Loop], by_tile: bool, statement: &Statement, access: &Access) -> Map {
    let iterations = outer.iter().filter(|outer| by_tile || outer.tile == 1).map(|outer| outer.iteration(statement.id));
    let run = Map::from_functions(statement.depth(), &iterations.collect_vec());
    run.reverse().apply_range(&statement.relation(access, scop)).intersect_params(&scop.facts())
}

/// The accesses that stay on one cell throughout the last loop of `path`, which nothing else in it reaches.
pub(super) fn accesses(scop: &Scop, path: &[&Loop]) -> Result<Vec<(StmtId, Slot)>> {
    let Some((innermost, outer)) = path.split_last() else { return Ok(Vec::new()) };
    let members = innermost.rows.keys().map(|&id| scop.statement(id)).collect_vec();
    let copies = innermost.body.loops();
    let mut steady = Vec::new();
    for statement in &members {
        for (slot, access) in statement.accesses() {
            let moved = innermost.rows[&statement.id].counters().next_back();
            let stands = |subscript: &PwAff| {
                moved.is_some_and(|counter| subscript.involves_dims(Dim::In, counter, 1) == Ok(false))
            };
            if !access.subscripts.iter().all(stands) {
                continue;
            }
            // Unrolled copies that write must do so to cells of their own, or at addresses that look alike.
            let unrolled =
                copies.iter().filter_map(|copy| copy.rows.get(&statement.id)?.counters().next_back()).collect_vec();
            let follows =
                |counter: &usize| access.subscripts.iter().any(|f| f.involves_dims(Dim::In, *counter, 1) != Ok(false));
            let is_plain =
                |counter: &usize| (0..access.subscripts.len()).any(|dim| access.counter_of(dim) == Ok(Some(*counter)));
            let mut alone =
                !statement.writes(access.array) || unrolled.iter().filter(|counter| follows(counter)).all(is_plain);
            for other in &members {
                for (other_slot, rival) in other.accesses().filter(|(_, rival)| rival.array == access.array) {
                    let writes = matches!(slot, Slot::Write(_)) || matches!(other_slot, Slot::Write(_));
                    if alone && writes && !(other.id == statement.id && rival.same_cell(access)) {
                        let cells =
                            |statement, access| cells_by_run(scop, outer, !copies.is_empty(), statement, access);
                        alone = cells(statement, access).intersect(&cells(other, rival)).is_empty()?;
                    }
                }
            }
            if alone {
                steady.push((statement.id, slot));
            }
        }
    }
    Ok(steady)
}

/// The statements of `innermost` whose condition is the same throughout one run of it, given its steady accesses.
pub(super) fn conditions(scop: &Scop, innermost: &Loop, steady: &[(StmtId, Slot)]) -> Result<Vec<StmtId>> {
    let mut found = Vec::new();
    for (&id, row) in &innermost.rows {
        let statement = scop.statement(id);
        let Some((condition, moved)) = statement.body.condition.zip(row.counters().next_back()) else { continue };
        let needed = statement.body.reach([condition], Node::operands);
        let is_rewritten = |read| statement.body.writes.iter().any(|write| write.access.same_cell(read));
        let mut reads = statement.reads().filter(|(node, _)| needed[node.index()]);
        if reads.all(|(node, read)| steady.contains(&(id, Slot::Read(node))) && !is_rewritten(read))
            && counters_used(statement)?[condition.index()] >> moved & 1 == 0
        {
            found.push(id);
        }
    }
    Ok(found)
}
