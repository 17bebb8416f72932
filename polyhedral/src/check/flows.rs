//! Compares the dataflow of two models.

use crate::dependence::dataflow::{self, Origins, Producer};
use crate::model::{ArrayId, Result, Scop, Statement, StmtId, Touch};
use indexmap::IndexMap;
use itertools::Itertools;
use polly_isl::{Map, Set};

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
pub(super) fn reads_agree(
    scop: &Scop,
    reader: &Statement,
    old: &Touch,
    new: &Touch,
    copies: &[StmtId],
) -> Result<bool> {
    let origins = |read| dataflow::origins(scop, reader, read).map(|origins| (scop, origins));
    same_origins(origins(old)?, origins(new)?, copies)
}

/// Whether the cells `used` of `array` end with the same values, and `after` writes none that `before` leaves alone.
fn ends_alike(before: &Scop, after: &Scop, (array, used): (ArrayId, &Set), copies: &[StmtId]) -> Result<bool> {
    let Some(cells) = dataflow::written_cells(before, array) else { return Ok(!after.is_written(array)) };
    let written = dataflow::written_cells(after, array).map(|written| written.intersect_params(&before.facts()));
    if !written.map_or(Ok(true), |written| written.is_subset(&cells))? {
        return Ok(false);
    }
    let cells = cells.intersect(used);
    let last = |scop| dataflow::final_origins(scop, array, &cells).map(|origins| (scop, origins));
    Ok(!before.array(array).live_out || same_origins(last(before)?, last(after)?, copies)?)
}

/// Whether `after`, which keeps `temporary` in the cells `used` of `home` and lacks the copies `removed`, has the same
/// dataflow. Nothing has changed for the other cells.
pub(super) fn storage_agrees(
    before: &Scop,
    after: &Scop,
    temporary: ArrayId,
    (home, used): (ArrayId, &Set),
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
            if old_read.array == home
                && new_read.relation.plain_is_equal(&old_read.relation)?
                && old_read.relation.range().is_disjoint(used)?
            {
                continue;
            }
            let (was, is) = (dataflow::origins(before, old, old_read)?, dataflow::origins(after, new, new_read)?);
            if !same_origins((before, was), (after, is), removed)? {
                return Ok(false);
            }
        }
    }
    // A conditional write may never happen, so it does not show that the cell can be written.
    let sure = |statement: &Statement| statement.body.condition.is_none();
    let all_sure = before.statements.iter().filter(|statement| statement.writes(home)).all(sure);
    Ok(all_sure && ends_alike(before, after, (home, used), removed)?)
}

/// Whether `after`, which lacks some instances of `before`, has the same dataflow in those that remain.
pub(super) fn removal_is_unseen(before: &Scop, after: &Scop) -> Result<bool> {
    let facts = before.facts();
    let survives = |origins: Origins, readers: Option<&Set>| -> Result<bool> {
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
