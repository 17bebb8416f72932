//! The search for one model's schedule: loops first, then what builds on them.

use super::edges::Edges;
use super::fuse::Fuser;
use super::jam::Jammer;
use super::nest::Scheduler;
use super::rows::Freedom;
use super::{threads, time, updates};
use crate::check::Proved;
use crate::cost::CostModel;
use crate::model::{Error, Fusion, Options, Result, Scop, StmtId, Target, phase, unless_over_budget};
use crate::schedule::Tree;
use itertools::Itertools;

/// One form of a region's model, with its dependences and its costs, each worked out once.
#[derive(Clone)]
pub struct Variant {
    pub(crate) model: Proved,
    pub(crate) cost: CostModel,
    pub(crate) edges: Edges,
}

/// A variant with a schedule.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub variant: Variant,
    pub tree: Tree,
    /// The statements whose gain depends on the size of one time step.
    pub tiled_in_time: Vec<StmtId>,
}

impl Variant {
    /// Analyses `model`, within the budgets of `options`.
    pub fn new(model: Proved, target: Target, options: &Options) -> Result<Variant> {
        let edges = phase("dependence analysis", options.dependence_budget, || Edges::of(&model))?;
        let cost = phase("the cost model", options.schedule_budget, || CostModel::new(&model, target))?;
        Ok(Variant { model, cost, edges })
    }

    pub(crate) fn in_source_order(self) -> Result<Candidate> {
        let tree = self.edges.annotate(Tree::source(&self.model))?;
        Ok(Candidate { variant: self, tree, tiled_in_time: Vec::new() })
    }

    /// The cheapest loops found, which may be no better than the source's.
    pub fn propose(&self, options: &Options) -> Result<Tree> {
        let Variant { model: scop, cost, edges } = self;
        let (fusion, keeps_parallel) = (options.fusion(), options.threading.is_wanted());
        let schedule = |freedom, options: &Options| {
            let tree = Scheduler { scop, cost, options, freedom }.run(edges)?;
            Fuser { scop, cost, fusion, keeps_parallel }.run(edges.annotate(tree)?, edges, &[])
        };
        let attempt = |freedom| -> Result<Tree> {
            let tree = schedule(freedom, options)?;
            // Nests with unlike tiles cannot be joined.
            let is_pipeline = fusion.is_none()
                && !options.has_tile_sizes()
                && !tree.has_lanes()
                && tree.loops().iter().any(|each| each.tile > 1)
                && !scop.statements.iter().filter(|own| own.depth() > 1).map(|own| own.loops[0]).all_equal();
            if fusion != Some(Fusion::Max) && !is_pipeline {
                return Ok(tree);
            }
            let untiled = schedule(freedom, &Options { tiling: false, ..options.clone() })?;
            if is_pipeline {
                return Ok(if cost.cycles(&untiled) < cost.cycles(&tree) { untiled } else { tree });
            }
            let bodies = |tree: &Tree| tree.loops().iter().filter(|inner| inner.is_innermost()).count();
            Ok(if bodies(&untiled) < bodies(&tree) { untiled } else { tree })
        };
        let bold = match attempt(Freedom::AnyCounter) {
            Ok(tree) if tree.has_lanes() || follows_source_loops(scop, &tree) => return Ok(tree),
            Ok(tree) => Some(tree),
            Err(Error::Declined(_)) => None,
            Err(error) => return Err(error),
        };
        let modest = match attempt(Freedom::SourceLoops) {
            Err(Error::Declined(_)) => edges.annotate(Tree::source(scop))?,
            other => other?,
        };
        Ok(bold.filter(|bold| cost.cycles(bold) < 0.9 * cost.cycles(&modest)).unwrap_or(modest))
    }

    /// The variant with the updates that read their own results split by chunks, if that gives a matrix kernel.
    pub(crate) fn in_chunks(&self, options: &Options) -> Result<Option<Candidate>> {
        let Some(model) = updates::split_updates(&self.model, &self.edges)? else { return Ok(None) };
        log::trace!("split by chunks:\n{}", *model);
        let variant = Variant::new(model, self.cost.target, options)?;
        let tree = variant.propose(options)?;
        Ok(tree.has_lanes().then_some(Candidate { variant, tree, tiled_in_time: Vec::new() }))
    }
}

impl Candidate {
    /// With tiles in time, blocks and threads where they pay. With `reorders` off, only threads.
    pub fn refined(self, options: &Options, reorders: bool, uses_threads: bool) -> Result<Candidate> {
        let Variant { model: scop, cost, edges } = &self.variant;
        let budget = options.schedule_budget;
        let finished = |mut tree: Tree| -> Result<Tree> {
            if reorders && options.register_tiling {
                let jammer = Jammer { scop, cost, factor: options.jam_factor, uses_lanes: options.uses_lanes() };
                let jammed = phase("unroll-and-jam", budget, || jammer.run(tree.clone(), edges, &[]));
                tree = unless_over_budget(jammed)?.unwrap_or(tree);
            }
            if uses_threads {
                threads::choose_threads(scop, &mut tree, cost, options.threading.is_forced);
            }
            Ok(tree)
        };
        let may_skew = reorders && options.tiling && options.fusion().is_none();
        let tile_time =
            || phase("time tiling", budget, || time::tile_time(scop, &self.tree, edges, cost, (options, uses_threads)));
        let skewed = if may_skew { unless_over_budget(tile_time())? } else { None };
        let (tree, tiled_in_time) = match skewed.flatten() {
            None => (finished(self.tree.clone())?, Vec::new()),
            Some((tree, statements)) if !uses_threads => (finished(tree)?, statements),
            // A wavefront of skewed tiles is narrower than the loop of a whole sweep.
            Some((tree, statements)) => {
                let both = [(finished(self.tree.clone())?, Vec::new()), (finished(tree)?, statements)];
                let both = both.into_iter().max_set_by_key(|(tree, _)| tree.has_threads());
                let cycles = |(tree, _): &(Tree, _)| cost.cycles(tree);
                both.into_iter().min_by(|a, b| cycles(a).total_cmp(&cycles(b))).expect("there are two")
            }
        };
        Ok(Candidate { variant: self.variant, tree, tiled_in_time })
    }
}

/// Whether each loop that statements of one source nest share is a loop of that nest.
fn follows_source_loops(scop: &Scop, tree: &Tree) -> bool {
    tree.loops().into_iter().all(|inner| {
        let mut nests = inner.rows.keys().map(|&id| scop.statement(id).loops.first());
        let mut loops = inner.rows.iter().map(|(&id, row)| row.as_counter().map(|c| scop.statement(id).loops[c]));
        !nests.all_equal() || loops.all_equal()
    })
}
