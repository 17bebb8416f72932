//! Finds the cells that a loop may keep in registers, and the conditions that it need not test again.

use crate::model::{Access, Node, Result, Scop, Slot, Statement, StmtId, counters_used};
use crate::schedule::{Carries, Loop};
use itertools::Itertools;
use polly_isl::{Dim, Map, PwAff};

/// An access, with its statement.
pub(super) type Site<'a> = (&'a Statement, &'a Access);

/// Whether two accesses share no cell within one iteration of the loops `outer`. Telling all tiles apart is exact but
/// dear, so it comes second, and only `by_tile`.
pub(super) fn are_apart(scop: &Scop, outer: &[&Loop], by_tile: bool, first: Site, second: Site) -> Result<bool> {
    let is_cheap = |outer: &Loop| outer.tile == 1 || outer.is_exact;
    let test = |all: bool| {
        let cells = |(statement, access): Site| {
            let loops = outer.iter().filter(|outer| !outer.is_within_block() && (all || is_cheap(outer)));
            let run =
                Map::from_functions(statement.depth(), &loops.map(|each| each.iteration(statement.id)).collect_vec());
            run.reverse().apply_range(&statement.relation(access, scop)).intersect_params(&scop.facts())
        };
        cells(first).intersect(&cells(second)).is_empty()
    };
    Ok(test(false)? || (by_tile && !outer.iter().all(|outer| is_cheap(outer)) && test(true)?))
}

/// The accesses that stay on one cell throughout the last loop of `path`, for each point of the blocks around it, and
/// whose cell nothing else in it reaches. `path` is from a schedule whose blocks run in turn.
pub(super) fn accesses(scop: &Scop, path: &[&Loop]) -> Result<Vec<(StmtId, Slot)>> {
    let Some((own, outer)) = path.split_last() else { return Ok(Vec::new()) };
    let members = own.rows.keys().map(|&id| scop.statement(id)).collect_vec();
    let (blocks, nest) = (outer.iter().filter(|each| each.is_within_block()).collect_vec(), own.body.loops());
    let mut steady = Vec::new();
    for statement in &members {
        let moved = |each: &Loop| each.rows.get(&statement.id)?.counters().next_back();
        let inside = nest.iter().filter_map(|each| moved(each)).map(Some).chain([moved(own)]).collect_vec();
        for (slot, access) in statement.accesses() {
            let follows = |counter: usize| {
                access
                    .subscripts
                    .iter()
                    .any(|subscript: &PwAff| subscript.involves_dims(Dim::In, counter, 1) != Ok(false))
            };
            if inside.iter().any(|counter| counter.is_none_or(follows)) {
                continue;
            }
            // Copies that write must do so to cells of their own, or at addresses that look alike.
            let is_plain =
                |counter: usize| (0..access.subscripts.len()).any(|dim| access.counter_of(dim) == Ok(Some(counter)));
            let is_own = |block: &&&Loop| {
                block.carries == Carries::Nothing || moved(block).is_none_or(|c| !follows(c) || is_plain(c))
            };
            let mut alone = !statement.writes(access.array) || blocks.iter().all(is_own);
            for other in &members {
                for (other_slot, rival) in other.accesses().filter(|(_, rival)| rival.array == access.array) {
                    let writes = matches!(slot, Slot::Write(_)) || matches!(other_slot, Slot::Write(_));
                    if alone && writes && !(other.id == statement.id && rival.same_cell(access)) {
                        alone = are_apart(scop, outer, !blocks.is_empty(), (statement, access), (other, rival))?;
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

/// Whether each statement of `innermost` that has a condition has the same throughout one run of it, given its steady
/// accesses. `None` if not, and otherwise those statements.
pub(super) fn conditions(scop: &Scop, innermost: &Loop, steady: &[(StmtId, Slot)]) -> Result<Option<Vec<StmtId>>> {
    let mut found = Vec::new();
    for (&id, row) in &innermost.rows {
        let statement = scop.statement(id);
        let Some(condition) = statement.body.condition else { continue };
        let Some(moved) = row.counters().next_back() else { return Ok(None) };
        let needed = statement.body.reach([condition], Node::operands);
        let is_rewritten = |read| statement.body.writes.iter().any(|write| write.access.same_cell(read));
        let mut reads = statement.reads().filter(|(node, _)| needed[node.index()]);
        if !reads.all(|(node, read)| steady.contains(&(id, Slot::Read(node))) && !is_rewritten(read))
            || counters_used(statement)?[condition.index()] >> moved & 1 == 1
        {
            return Ok(None);
        }
        found.push(id);
    }
    Ok(Some(found))
}
