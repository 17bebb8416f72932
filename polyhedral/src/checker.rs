//! Decides whether a proposal keeps the program's meaning. It trusts neither the heuristics nor their dependences.
//!
//! Each step from the source model to the final program is checked against the step before it:
//!
//! - A rewrite of the model must keep the **dataflow**: every surviving read sees the same producer instance,
//!   through any copies, and every live-out cell keeps its last writer.
//! - A schedule must keep the order of any two accesses to one cell of which one writes, which keeps the
//!   dataflow too. Only the updates of one reduction may swap, and a loop marked parallel may carry nothing.
//! - Shrinking a temporary must not let two of its cells share a slot while either is in use.

use crate::dataflow::{self, Origins, Producer};
use crate::dependences::in_source_order;
use crate::model::{ArrayId, Scop, Slot, Statement, StmtId, Touch};
use crate::schedule::{Carries, Style, Tree};
use crate::storage::{Extent, Storage};
use crate::{Error, Result};
use indexmap::IndexMap;
use itertools::Itertools;
use polly_isl::{Map, PwAff};

/// How many copies in a row are followed.
const MAX_COPIES: usize = 4;

/// Follows `origins` back through the statements in `copies`. `None` if the chain is too long.
fn through_copies(scop: &Scop, origins: Origins, copies: &[StmtId], steps: usize) -> Result<Option<Origins>> {
    let mut resolved = Origins::new();
    for (producer, map) in origins {
        let Producer::Write(id, _) = producer else {
            resolved.push((producer, map));
            continue;
        };
        let copy = scop.statement(id);
        if !copies.contains(&id) || copy.copied().is_none() {
            resolved.push((producer, map));
        } else if !map.is_empty()? {
            let read = copy.touches(scop, |_| true).swap_remove(0);
            let earlier =
                dataflow::origins(scop, copy, &read)?.into_iter().map(|(p, next)| (p, map.apply_range(&next)));
            let Some(steps) = steps.checked_sub(1) else { return Ok(None) };
            let Some(earlier) = through_copies(scop, earlier.collect(), copies, steps)? else { return Ok(None) };
            resolved.extend(earlier);
        }
    }
    Ok(Some(resolved))
}

/// Compares two sets of origins, the first in `before` and the second in `after`.
fn same_origins(before: (&Scop, Origins), after: (&Scop, Origins), copies: &[StmtId]) -> Result<bool> {
    let facts = before.0.facts();
    let by_producer = |(scop, origins): (&Scop, Origins)| -> Result<Option<IndexMap<Producer, Map>>> {
        let Some(resolved) = through_copies(scop, origins, copies, MAX_COPIES)? else { return Ok(None) };
        let mut grouped: IndexMap<Producer, Map> = IndexMap::new();
        for (producer, map) in resolved {
            let map = map.intersect_params(&facts);
            if !map.is_empty()? {
                grouped.entry(producer).and_modify(|all| *all = all.union(&map)).or_insert(map);
            }
        }
        Ok(Some(grouped))
    };
    let (Some(old), Some(new)) = (by_producer(before)?, by_producer(after)?) else { return Ok(false) };
    for (producer, map) in &old {
        if !new.get(producer).map_or(Ok(false), |other| map.is_equal(other))? {
            return Ok(false);
        }
    }
    Ok(old.len() == new.len())
}

/// Whether `reader` would see the same values through `new` as through `old`.
pub fn reads_agree(scop: &Scop, reader: &Statement, old: &Touch, new: &Touch, copies: &[StmtId]) -> Result<bool> {
    let origins = |read| dataflow::origins(scop, reader, read).map(|origins| (scop, origins));
    same_origins(origins(old)?, origins(new)?, copies)
}

/// Whether the cells of `array` end with the same values, and `after` writes none that `before` leaves alone.
fn ends_alike(before: &Scop, after: &Scop, array: ArrayId, copies: &[StmtId]) -> Result<bool> {
    let Some(cells) = dataflow::written_cells(before, array) else { return Ok(!after.is_written(array)) };
    let written = dataflow::written_cells(after, array).map(|written| written.intersect_params(&before.facts()));
    if !written.map_or(Ok(true), |written| written.is_subset(&cells))? {
        return Ok(false);
    }
    let last = |scop| dataflow::final_origins(scop, array, &cells).map(|origins| (scop, origins));
    Ok(!before.array(array).live_out || same_origins(last(before)?, last(after)?, copies)?)
}

/// Whether `after`, which keeps `temporary` inside `home` and lacks the copies `removed`, has the same dataflow.
pub fn storage_agrees(
    before: &Scop,
    after: &Scop,
    temporary: ArrayId,
    home: ArrayId,
    removed: &[StmtId],
) -> Result<bool> {
    let moved = |array| array == temporary || array == home;
    for new in after.users(home) {
        let old = before.statement(new.id);
        let reads = |scop, statement: &Statement| statement.touches(scop, moved).into_iter().filter(|t| !t.is_write());
        let (old_reads, new_reads) = (reads(before, old).collect_vec(), reads(after, new).collect_vec());
        // Two reads that became one would hide that they saw different values.
        if old_reads.len() != new_reads.len() {
            return Ok(false);
        }
        for (old_read, new_read) in old_reads.iter().zip(&new_reads) {
            let (was, is) = (dataflow::origins(before, old, old_read)?, dataflow::origins(after, new, new_read)?);
            if !same_origins((before, was), (after, is), removed)? {
                return Ok(false);
            }
        }
    }
    // A conditional write may never happen, so it does not show that the cell can be written.
    let sure = |statement: &Statement| statement.body.condition.is_none();
    let all_sure = before.statements.iter().filter(|statement| statement.writes(home)).all(sure);
    Ok(all_sure && ends_alike(before, after, home, removed)?)
}

/// Whether `after`, which lacks some instances of `before`, has the same dataflow in those that remain.
pub fn removal_is_unseen(before: &Scop, after: &Scop) -> Result<bool> {
    let facts = before.facts();
    let survives = |origins: Origins, readers: Option<&polly_isl::Set>| -> Result<bool> {
        for (producer, map) in origins {
            let Producer::Write(id, _) = producer else { continue };
            let needed = readers.map_or(map.range(), |readers| readers.apply(&map)).intersect_params(&facts);
            if !after.position(id).map_or(needed.is_empty(), |at| needed.is_subset(&after.statements[at].domain))? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    for new in &after.statements {
        let old = before.statement(new.id);
        for read in old.touches(before, |array| before.is_written(array)).iter().filter(|touch| !touch.is_write()) {
            if !survives(dataflow::origins(before, old, read)?, Some(&new.domain))? {
                return Ok(false);
            }
        }
    }
    for array in before.array_ids().filter(|&array| before.array(array).live_out) {
        let Some(cells) = dataflow::written_cells(before, array) else { continue };
        if !survives(dataflow::final_origins(before, array, &cells)?, None)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Two accesses that a schedule would reorder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Violation {
    pub array: ArrayId,
    pub first: (StmtId, Slot),
    pub second: (StmtId, Slot),
}

/// The first pair of accesses whose order `tree` does not keep.
pub fn violation(scop: &Scop, tree: &Tree) -> Result<Option<Violation>> {
    let order = tree.statements();
    if !order.iter().sorted().eq(scop.statements.iter().map(|statement| &statement.id).sorted()) {
        return Err(Error::Internal("the schedule does not hold each statement once".into()));
    }
    let facts = scop.facts();
    let touches = scop.statements.iter().map(|statement| (statement, statement.touches(scop, |_| true))).collect_vec();
    for ((first, first_touches), (second, second_touches)) in touches.iter().cartesian_product(&touches) {
        let stays_ahead = order.iter().position(|id| *id == first.id) < order.iter().position(|id| *id == second.id);
        let loops = tree.shared_loops(&[first.id, second.id]);
        let mut seen: Vec<(ArrayId, Map)> = Vec::new();
        for (a, b) in first_touches.iter().cartesian_product(second_touches) {
            if a.array != b.array || !(a.is_write() || b.is_write()) {
                continue;
            }
            let same_cell = a.relation.apply_range(&b.relation.reverse());
            if seen.iter().any(|(array, known)| *array == a.array && known.plain_is_equal(&same_cell) == Ok(true)) {
                continue;
            }
            seen.push((a.array, same_cell.clone()));
            let Some(mut pairs) = in_source_order(scop, first, second, &same_cell.intersect_params(&facts))? else {
                continue;
            };
            let commute = first.id == second.id && a.slot != Slot::Errno && first.reduction().is_some();
            let mut kept = true;
            for schedule_loop in &loops {
                let (from, to) = (schedule_loop.rows[&first.id].function(), schedule_loop.rows[&second.id].function());
                kept &= commute || pairs.intersect(&from.gt_map(&to)).is_empty()?;
                if schedule_loop.carries == Carries::Nothing {
                    kept &= pairs.is_subset(&from.eq_map(&to))?;
                }
                // Tiles only group iterations, so a pair may share one however far apart it is.
                if schedule_loop.tile == 1 {
                    pairs = pairs.intersect(&from.eq_map(&to));
                } else if schedule_loop.style == Style::Block {
                    pairs =
                        pairs.intersect(&schedule_loop.iteration(first.id).eq_map(&schedule_loop.iteration(second.id)));
                }
            }
            if !(kept && (stays_ahead || commute || pairs.is_empty()?)) {
                return Ok(Some(Violation { array: a.array, first: (first.id, a.slot), second: (second.id, b.slot) }));
            }
        }
    }
    Ok(None)
}

/// Whether each cell of `temporary` is used within one iteration of the outermost loops that its storage relies
/// on, and has a slot of its own there.
pub fn slots_suffice(scop: &Scop, tree: &Tree, temporary: ArrayId, storage: &Storage) -> Result<bool> {
    let users = scop.users(temporary).map(|statement| statement.id).collect_vec();
    let shared = tree.shared_loops(&users);
    let Some(scope) = shared.get(..storage.scope) else { return Ok(false) };
    let mut cell_to_iteration: Option<Map> = None;
    let mut slot_to_cell: Option<Map> = None;
    for statement in scop.users(temporary) {
        let iteration = scope.iter().map(|outer| outer.iteration(statement.id)).collect_vec();
        for (_, access) in statement.accesses().filter(|(_, access)| access.array == temporary) {
            let mut slot: Vec<PwAff> = iteration.clone();
            for (subscript, extent) in access.subscripts.iter().zip(&storage.dims) {
                match *extent {
                    Extent::Single => {}
                    Extent::Whole => slot.push(subscript.clone()),
                    Extent::Window { depth, size, shift } => {
                        let constant = |value: i64| PwAff::constant(statement.depth(), value.into());
                        let index = subscript.add(&constant(shift)).sub(&iteration[depth].scale(size.into()));
                        let inside = constant(0).le_set(&index).intersect(&index.lt_set(&constant(size)));
                        if !statement.domain.is_subset(&inside)? {
                            return Ok(false);
                        }
                        slot.push(index);
                    }
                }
            }
            let cell = statement.relation(access, scop);
            let from = |functions: &[PwAff]| Map::from_functions(statement.depth(), functions);
            let join = |all: Option<Map>, next: Map| Some(all.map_or(next.clone(), |all| all.union(&next).coalesce()));
            cell_to_iteration = join(cell_to_iteration, cell.reverse().apply_range(&from(&iteration)));
            slot_to_cell = join(slot_to_cell, from(&slot).reverse().apply_range(&cell));
        }
    }
    let single = |map: Option<Map>| map.map_or(Ok(true), |map| map.is_single_valued());
    Ok(single(cell_to_iteration)? && single(slot_to_cell)?)
}
