//! The questions that the search asks about costs.

use super::compute::Pricing;
use super::memory;
use super::profile::Profile;
use super::shape::{Placed, Shape};
use crate::model::{Result, Scop, StmtId, Target};
use crate::schedule::{Loop, Tree};
use indexmap::IndexMap;
use std::rc::Rc;

/// The team that schedules are chosen for. The guard asks how many threads there are.
const USUAL_TEAM: f64 = 4.0;

/// Waking a team and waiting for it.
pub(crate) const FORK_CYCLES: f64 = 10_000.0;

/// Prices the schedules of one model.
#[derive(Clone)]
pub struct CostModel {
    /// The machine that it prices for.
    pub target: Target,
    profiles: Rc<IndexMap<StmtId, Profile>>,
    /// The trip count of every loop that no constant bounds.
    pub size: f64,
    /// The threads that share a threaded loop.
    pub team: f64,
    /// In place of `size`, by counter.
    shape: Vec<f64>,
    /// Prices the loops as the source has them, with their reloads and checks.
    as_written: bool,
}

impl CostModel {
    /// Profiles each statement, and picks a size at which the arrays outgrow the caches.
    pub fn new(scop: &Scop, target: Target) -> Result<CostModel> {
        const ELEMENTS: f64 = 4e6;
        let profiles =
            scop.statements.iter().map(|statement| Ok((statement.id, Profile::new(scop, statement, &target.timings)?)));
        let profiles: IndexMap<StmtId, Profile> = profiles.collect::<Result<_>>()?;
        let accesses = profiles.values().flat_map(|profile| &profile.accesses).filter(|access| !access.is_ours);
        let rank = accesses.map(|access| access.subscripts.iter().filter(|&&mask| mask != 0).count()).max();
        let depth = scop.statements.iter().map(|statement| statement.depth()).max().unwrap_or(0);
        let rank = rank.unwrap_or(1).max(depth.min(2)).max(1);
        Ok(CostModel {
            target,
            profiles: Rc::new(profiles),
            size: ELEMENTS.powf(1.0 / rank as f64).round(),
            team: USUAL_TEAM,
            shape: Vec::new(),
            as_written: false,
        })
    }

    /// The same, with another trip count for the loops of unknown length.
    #[must_use]
    pub fn at_size(&self, size: f64) -> CostModel {
        CostModel { size, ..self.clone() }
    }

    /// The same, with another number of threads.
    #[must_use]
    pub fn with_team(&self, team: f64) -> CostModel {
        CostModel { team, ..self.clone() }
    }

    /// The same, with a trip count for each counter of unknown length. Such counts are taken to be exact.
    #[must_use]
    pub fn at_shape(&self, shape: Vec<f64>) -> CostModel {
        CostModel { shape, ..self.clone() }
    }

    /// The counters of a statement that no constant bounds.
    pub fn open_counters(&self, id: StmtId) -> Vec<usize> {
        self.profiles[&id].extents.iter().enumerate().filter(|(_, extent)| extent.is_none()).map(|(at, _)| at).collect()
    }

    /// The same, for the loops as LLVM will compile the source.
    #[must_use]
    pub fn as_written(&self) -> CostModel {
        CostModel { as_written: true, ..self.clone() }
    }

    fn extents(&self, id: StmtId) -> Vec<f64> {
        let open = |counter: usize| self.shape.get(counter).copied().unwrap_or(self.size);
        let extents = self.profiles[&id].extents.iter().enumerate();
        extents.map(|(counter, extent)| extent.map_or_else(|| open(counter), |known| known as f64)).collect()
    }

    /// Whether the statement's condition changes along `inner`.
    pub fn branches_within(&self, id: StmtId, inner: Option<&Loop>) -> bool {
        let counter = inner.and_then(|inner| inner.rows[&id].moves(0));
        self.profiles[&id].condition.zip(counter).is_some_and(|(mask, counter)| mask >> counter & 1 == 1)
    }

    /// Whether the bounds of one of the statement's loops depend on another's counter.
    pub fn is_slanted(&self, id: StmtId) -> bool {
        !self.profiles[&id].slants.is_empty()
    }

    /// Whether no constant keeps a counter below `least` values.
    pub fn may_reach(&self, id: StmtId, counter: usize, least: i64) -> bool {
        self.known_extent(id, counter).is_none_or(|run| run >= least)
    }

    /// The most values that a counter takes while the others stand still, if a constant bounds that.
    pub fn known_extent(&self, id: StmtId, counter: usize) -> Option<i64> {
        self.profiles[&id].runs[counter]
    }

    /// A bit for each counter of the statement that its outer counters determine.
    pub fn single_valued(&self, id: StmtId) -> u32 {
        let extents = self.profiles[&id].extents.iter().enumerate();
        extents.fold(0, |mask, (counter, extent)| mask | u32::from(*extent == Some(1)) << counter)
    }

    /// The number of instances once the counters in `fixed` stand still.
    pub fn instances(&self, id: StmtId, fixed: u32) -> f64 {
        self.extents(id).iter().enumerate().filter(|(counter, _)| fixed >> counter & 1 == 0).map(|(_, n)| n).product()
    }

    /// How much of the work is this statement's, whatever the order.
    pub fn weight(&self, id: StmtId, fixed: u32) -> f64 {
        let profile = &self.profiles[&id];
        self.instances(id, fixed) * (1 + profile.accesses.len() + profile.operations.len()) as f64
    }

    /// How many instances of the statement fit in a vector.
    pub fn lanes(&self, id: StmtId) -> i64 {
        (self.target.vector_bytes / self.profiles[&id].widest_bytes).max(1)
    }

    /// The trip count of `inner` inside the loops `outer`.
    pub fn trips(&self, outer: &[&Loop], inner: &Loop) -> f64 {
        let path = [outer, &[inner]].concat();
        inner.rows.keys().map(|&id| self.place(id, &path).trips[outer.len()]).fold(1.0, f64::max)
    }

    /// The cycles for one run of the whole region.
    pub fn cycles(&self, tree: &Tree) -> f64 {
        let serial = self.cycles_inside(&[], tree);
        let is_shared = self.team > 1.0 && tree.has_threads();
        if is_shared { (serial - self.saved_by_team(tree, &[])).max(serial / self.team) } else { serial }
    }

    /// The cycles that the team saves on one run of `tree`, which lies inside `outer`.
    fn saved_by_team<'a>(&self, tree: &'a Tree, outer: &[&'a Loop]) -> f64 {
        match tree {
            Tree::Leaf(_) => 0.0,
            Tree::Sequence(parts) => parts.iter().map(|part| self.saved_by_team(part, outer)).sum(),
            Tree::Loop(inner) if inner.is_threaded => {
                let trips = self.trips(outer, inner);
                let (forks, width) = inner.second_of_wavefront().map_or((1.0, trips), |second| {
                    let across = self.trips(&[outer, &[inner]].concat(), second);
                    (trips + across - 1.0, trips * across / (trips + across - 1.0))
                });
                self.cycles_inside(outer, tree) * (1.0 - 1.0 / width.min(self.team)) - forks * FORK_CYCLES
            }
            Tree::Loop(inner) => {
                self.trips(outer, inner) * self.saved_by_team(&inner.body, &[outer, &[inner]].concat())
            }
        }
    }

    /// The cycles for one run of `tree` inside the loops `outer`, on one thread.
    pub fn cycles_inside(&self, outer: &[&Loop], tree: &Tree) -> f64 {
        let (work, misses) = self.breakdown(outer, tree);
        // The two overlap, though never fully.
        work.max(misses) + 0.4 * work.min(misses)
    }

    /// The cycles spent computing, and those spent waiting for memory.
    pub fn breakdown(&self, outer: &[&Loop], tree: &Tree) -> (f64, f64) {
        let (tree, pricing) = (
            tree.in_lockstep(),
            Pricing { target: self.target, as_written: self.as_written, is_exact: !self.shape.is_empty() },
        );
        let shape = self.shape(&tree, &mut outer.to_vec());
        (pricing.compute_cycles(&shape, outer.len()), memory::Caches(self.target).memory_cycles(&shape, outer.len()))
    }

    fn shape<'t>(&'t self, tree: &'t Tree, path: &mut Vec<&'t Loop>) -> Shape<'t> {
        match tree {
            Tree::Leaf(id) => Shape::Leaf(self.place(*id, path)),
            Tree::Sequence(parts) => Shape::Sequence(parts.iter().map(|part| self.shape(part, path)).collect()),
            Tree::Loop(inner) => {
                path.push(inner);
                let body = Box::new(self.shape(&inner.body, path));
                path.pop();
                Shape::Loop { own: inner, body }
            }
        }
    }

    fn place<'t>(&'t self, id: StmtId, path: &[&'t Loop]) -> Placed<'t> {
        let mut placed = Placed {
            profile: &self.profiles[&id],
            loops: path.to_vec(),
            moved: Vec::new(),
            trips: Vec::new(),
            extents: Vec::new(),
            is_exact: !self.shape.is_empty(),
        };
        let (mut extents, mut fixed) = (self.extents(id), 0);
        for outer in path {
            let moved = outer.rows[&id].moves(fixed);
            placed.extents.push(extents.clone());
            placed.moved.push(moved);
            placed.trips.push(moved.map_or(1.0, |counter| {
                // In a piece that lies along the diagonal of the chunks, another counter goes from chunk to chunk.
                let is_narrow = |other: &usize| {
                    self.profiles[&id].runs[*other].is_some_and(|run| run <= outer.tile)
                        && extents[*other] > outer.tile as f64
                };
                let narrow = (0..extents.len()).filter(|_| outer.is_exact).find(is_narrow);
                let counter = narrow.unwrap_or(counter);
                let (whole, part) = (extents[counter], extents[counter].min(outer.tile as f64));
                extents[counter] = part;
                fixed |= u32::from(outer.tile == 1) << counter;
                whole / part
            }));
        }
        placed.extents.push(extents);
        placed
    }
}
