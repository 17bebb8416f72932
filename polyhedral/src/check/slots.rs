//! Whether the storage to which a temporary shrinks is enough.

use crate::model::{ArrayId, Result, Scop};
use crate::schedule::{Extent, Storage, Tree};
use itertools::Itertools;
use polly_isl::{Map, PwAff};

/// Whether each cell of `temporary` is used within one iteration of the outermost loops that its storage relies
/// on, and has a slot of its own there.
pub(super) fn slots_suffice(scop: &Scop, tree: &Tree, temporary: ArrayId, storage: &Storage) -> Result<bool> {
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
