//! Shrinks each temporary to the cells that are in use at one time under a given schedule.
//!
//! A dimension whose loop encloses all the temporary's users disappears, and one whose tile loop does shrinks
//! to the tile. In the source's own order every scalar is a single cell again.

use super::tree::Tree;
use crate::model::{ArrayId, Result, Scop, Statement};
use itertools::Itertools;

/// How many slots one dimension of a temporary needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// One.
    Single,
    /// Slot `subscript + shift - size * iteration`, for the iteration of the `depth`th enclosing loop.
    Window {
        /// Of the tile loop.
        depth: usize,
        /// Of its tile.
        size: i64,
        /// The constant in its row.
        shift: i64,
    },
    /// One for each subscript.
    Whole,
}

/// What a temporary shrinks to.
#[derive(Clone, Debug)]
pub struct Storage {
    /// The content need not outlive an iteration of this many enclosing loops.
    pub scope: usize,
    /// By subscript.
    pub dims: Vec<Extent>,
    /// The dimensions as they lie in memory, outermost first.
    pub order: Vec<usize>,
}

/// For each access of `user` to `temporary`, the counter behind each subscript.
fn subscript_counters(user: &Statement, temporary: ArrayId) -> Result<Vec<Vec<Option<usize>>>> {
    let accesses = user.accesses().filter(|(_, access)| access.array == temporary);
    accesses.map(|(_, access)| (0..access.subscripts.len()).map(|dim| access.counter_of(dim)).collect()).collect()
}

impl Storage {
    /// The least storage for `temporary` under a schedule whose blocks are in lockstep. `None` if nothing uses it.
    pub fn plan(scop: &Scop, tree: &Tree, temporary: ArrayId) -> Result<Option<Storage>> {
        let mut uses: Vec<(&Statement, Vec<Option<usize>>)> = Vec::new();
        for user in scop.users(temporary) {
            uses.extend(subscript_counters(user, temporary)?.into_iter().map(|counters| (user, counters)));
        }
        let Some((deepest, counters)) = uses.iter().max_by_key(|(user, _)| user.depth()) else { return Ok(None) };
        let mut storage = Storage { scope: 0, dims: vec![Extent::Whole; counters.len()], order: Vec::new() };
        let users = uses.iter().map(|(user, _)| user.id).collect_vec();
        for (depth, shared) in tree.shared_loops(&users).into_iter().enumerate() {
            let follows = |dim: usize| {
                let mut shifts = uses.iter().map(|(user, counters)| {
                    let row = &shared.rows[&user.id];
                    row.as_counter().filter(|&counter| counters[dim] == Some(counter)).map(|_| row.constant)
                });
                Some((dim, shifts.all_equal_value().ok()??))
            };
            let Some((dim, shift)) = (0..counters.len()).find_map(follows) else { break };
            storage.scope = depth + 1;
            if storage.dims[dim] != Extent::Single {
                storage.dims[dim] =
                    if shared.tile == 1 { Extent::Single } else { Extent::Window { depth, size: shared.tile, shift } };
            }
        }
        let loops = tree.shared_loops(&[deepest.id]);
        let nesting = |dim: &usize| {
            loops.iter().rposition(|outer| outer.rows[&deepest.id].counters().next_back() == counters[*dim])
        };
        storage.order = (0..counters.len()).sorted_by_key(nesting).collect();
        Ok(Some(storage))
    }
}
