//! Keeps a local array in a register, once fusion has brought each cell's write and reads into one iteration.
//!
//! ```text
//! for (i) { t[i] = f(a[i]); b[i] = g(t[i]); }     =>     for (i) { r = f(a[i]); b[i] = g(r); }
//! ```
//!
//! Nothing reads the array after the region, and no read sees a value from before it. The array stays in the model,
//! so the guard still tests that different subscripts name different cells.

use super::slots::slots_suffice;
use crate::model::{ArrayId, Result, Scop, Statement};
use crate::schedule::{Extent, Storage, Tree};
use itertools::Itertools;
use polly_isl::Set;

/// The checked storage of `array`, if it is a local array for which one cell is enough.
pub(super) fn single_cell(scop: &Scop, tree: &Tree, array: ArrayId) -> Result<Option<Storage>> {
    if scop.array(array).live_out || scop.array(array).layout().is_none() {
        return Ok(None);
    }
    let accesses = scop.users(array).flat_map(Statement::accesses).map(|(_, access)| access);
    let accesses = accesses.filter(|access| access.array == array).collect_vec();
    if !accesses.iter().all(|access| access.element == accesses[0].element && access.width(scop) == 1) {
        return Ok(None);
    }
    let Some(storage) = Storage::plan(scop, tree, array)? else { return Ok(None) };
    let suffices = storage.dims.iter().all(|&extent| extent == Extent::Single)
        && slots_suffice(scop, tree, array, &storage)?
        && is_written_first(scop, tree, array, storage.scope)?;
    Ok(suffices.then_some(storage))
}

/// Whether every cell that is read has surely been written, in an earlier part of the body of the `scope`th loop.
fn is_written_first(scop: &Scop, tree: &Tree, array: ArrayId, scope: usize) -> Result<bool> {
    let order = tree.statements();
    for (position, reader) in order.iter().map(|&id| scop.statement(id)).enumerate() {
        for (_, read) in reader.reads().filter(|(_, read)| read.array == array) {
            let mut unwritten: Set = reader.relation(read, scop).range().intersect_params(&scop.facts());
            for writer in order[..position].iter().map(|&id| scop.statement(id)) {
                if writer.body.condition.is_none() && tree.shared_loops(&[writer.id, reader.id]).len() == scope {
                    for write in writer.body.writes.iter().filter(|write| write.access.array == array) {
                        unwritten = unwritten.subtract(&writer.relation(&write.access, scop).range());
                    }
                }
            }
            if !unwritten.is_empty()? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
