//! What the two generators of loops share: the schedule, and what it says about each loop.

use super::bounds::Bounds;
use super::outline::{For, Outline};
use crate::check::Checked;
use crate::model::{ArrayId, Result, Scop, Statement, StmtId};
use crate::program::{Heat, Hints};
use crate::schedule::{Carries, Extent, Loop, Storage, Tree};
use itertools::Itertools;

pub(super) struct Generator<'a> {
    pub scop: &'a Scop,
    /// With its blocks in turn.
    pub tree: &'a Tree,
    /// `None` for the source's own order, in the guard or for display.
    pub checked: Option<&'a Checked>,
    pub bounds: &'a Bounds<'a>,
}

impl<'a> Generator<'a> {
    /// The loops whose iterations follow a statement's counters among its coordinates.
    pub fn tiles(&self, statement: StmtId) -> Vec<&'a Loop> {
        self.tree.shared_loops(&[statement]).into_iter().filter(|outer| outer.tile > 1).collect()
    }

    /// `plain` with what is known of the last loop of `path`.
    pub fn described(&self, plain: For, path: &[&Loop]) -> Result<For> {
        let (scop, own) = (self.scop, path[path.len() - 1]);
        let sources = own.rows.iter().filter_map(|(id, row)| Some((scop.statement(*id), row.counters().next_back()?)));
        let source = sources.max_by_key(|(statement, _)| statement.depth()).map(|(s, counter)| s.loops[counter]);
        let outer = path[..path.len() - 1].iter().filter(|outer| !outer.is_within_block()).collect_vec();
        let are_inside = |array: ArrayId| scop.users(array).map(|user| own.rows.contains_key(&user.id));
        // Iterations that take turns in one buffer could not run at the same time.
        let is_shared = |(&array, storage): (&ArrayId, &Storage)| {
            let is_renewed =
                storage.scope == outer.len() && outer.last().is_some_and(|last| last.tile == 1 || last.block.is_some());
            are_inside(array).contains(&true)
                && storage.dims.iter().any(|&extent| extent != Extent::Single)
                && (storage.scope > outer.len() || (is_renewed && !are_inside(array).contains(&false)))
        };
        let is_parallel = own.carries == Carries::Nothing;
        // Beside a deep nest, a shallower statement has a vanishing share of the work.
        let deepest = scop.statements.iter().map(Statement::depth).max().unwrap_or(0);
        let is_minor =
            deepest >= 3 && own.label.is_none() && own.rows.keys().all(|&id| scop.statement(id).depth() < deepest);
        let hints = Hints {
            heat: if is_minor && self.tree.has_lanes() { Heat::Warm } else { Heat::Hot },
            is_parallel,
            has_independent_accesses: is_parallel
                && !self.checked.iter().flat_map(|checked| checked.storage()).any(is_shared),
            source: source.map(|id| scop.loops[id.index()].copied_from.unwrap_or(id)),
            label: own.label,
            ..plain.hints
        };
        let steady = self.checked.filter(|_| !own.body.has_loop()).map(|checked| checked.steady(path)).transpose()?;
        let (is_tile, threaded_at) = (own.tile > 1, own.is_threaded.then_some(outer.len()));
        let is_in_wavefront = outer.last().is_some_and(|first| first.is_threaded && first.carries != Carries::Nothing);
        Ok(For { is_tile, threaded_at, is_in_wavefront, hints, steady: steady.unwrap_or_default(), ..plain })
    }

    /// The code for the last loop of `path`, given a plain loop for it. With `is_convex`, no loop inside it has holes.
    pub fn finished(&self, plain: For, path: &[&Loop], is_convex: bool) -> Result<Outline> {
        let rolled = self.described(plain, path)?;
        let own = path[path.len() - 1];
        // The loops over the points of nested blocks follow each other, and are lowered together.
        if !own.is_within_block() || path[path.len() - 2].is_within_block() {
            return Ok(rolled.into());
        }
        if !own.has_lanes() && !own.body.loops().iter().any(|inner| inner.is_within_block() && inner.has_lanes()) {
            return Ok(self.jammed(rolled, own));
        }
        let rolled = Outline::from(rolled);
        Ok(if is_convex { self.in_lanes(&rolled, path)? } else { None }.unwrap_or(rolled))
    }
}
