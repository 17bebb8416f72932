//! A schedule that the checker has passed, with what it has proved about it.

use super::proved::Proved;
use super::{blocks, local_arrays, order, rings, slots, steady};
use crate::model::{ArrayId, Error, Result, Scop, Slot, StmtId};
use crate::schedule::{Loop, Storage, Tree};
use indexmap::IndexMap;

/// A legal schedule of a model with the source's meaning, and storage that is enough for it.
#[derive(Clone, Debug)]
pub struct Checked {
    model: Proved,
    tree: Tree,
    storage: IndexMap<ArrayId, Storage>,
    rings: IndexMap<ArrayId, i64>,
}

/// What stays the same throughout one run of an innermost loop.
#[derive(Clone, Debug, Default)]
pub struct Steady {
    /// Accesses that stay on one cell, which nothing in the loop reaches by another address.
    pub accesses: Vec<(StmtId, Slot)>,
    /// The statements with a condition, if none of these changes.
    pub conditions: Vec<StmtId>,
}

impl Checked {
    /// A refusal is an internal error: whoever proposes a schedule is to ask first.
    pub fn new(model: Proved, tree: Tree) -> Result<Checked> {
        let refusal = |what: String| Err(Error::Internal(format!("the checker refused {what}")));
        if let Some(violation) = order::violation(&model, &tree)? {
            return refusal(format!("a schedule that reorders accesses to `{}`", model.array(violation.array).name));
        }
        if let Some(objection) = blocks::objection(&model, &[], &tree)? {
            return refusal(objection.into());
        }
        let (lockstep, mut storage) = (tree.in_lockstep(), IndexMap::new());
        for temporary in model.array_ids().filter(|&array| model.array(array).is_temporary()) {
            let Some(planned) = Storage::plan(&model, &lockstep, temporary)? else { continue };
            if !slots::slots_suffice(&model, &lockstep, temporary, &planned)? {
                return refusal(format!("the storage of `{}`", model.array(temporary).name));
            }
            storage.insert(temporary, planned);
        }
        for array in model.array_ids() {
            storage.extend(local_arrays::single_cell(&model, &lockstep, array)?.map(|cell| (array, cell)));
        }
        let mut rings = IndexMap::new();
        for array in model.array_ids().filter(|array| !storage.contains_key(array)) {
            rings.extend(rings::ring_rows(&model, &tree, array)?.map(|rows| (array, rows)));
        }
        Ok(Checked { model, tree, storage, rings })
    }

    /// The model that the schedule orders.
    pub fn scop(&self) -> &Scop {
        &self.model
    }

    /// The schedule.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The temporaries, and the local arrays that shrink to one cell.
    pub(crate) fn storage(&self) -> &IndexMap<ArrayId, Storage> {
        &self.storage
    }

    /// The local arrays of which only so many rows are kept.
    pub(crate) fn rings(&self) -> &IndexMap<ArrayId, i64> {
        &self.rings
    }

    /// For the last loop of `path`, which leads into the schedule with its blocks in turn.
    pub(crate) fn steady(&self, path: &[&Loop]) -> Result<Steady> {
        let accesses = steady::accesses(&self.model, path)?;
        let conditions = steady::conditions(&self.model, path[path.len() - 1], &accesses)?;
        Ok(Steady { accesses, conditions: conditions.unwrap_or_default() })
    }
}
