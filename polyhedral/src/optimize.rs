//! The way from a model to a checked program: simplify, schedule, weigh, check, lower.

use crate::break_even::break_even;
use crate::cost::{CostModel, Target};
use crate::error::phase;
use crate::model::{Array, Place, Scop, Statement};
use crate::program::{Plan, Program, SizeTest, scans};
use crate::schedule::{self, Edges, Tree};
use crate::{Error, Options, Result, checker, local_arrays, simplify, storage, summary};
use indexmap::IndexMap;

/// The optional steps. A pass that runs alone picks its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Steps {
    pub remove_dead_code: bool,
    pub reschedule: bool,
    /// Look for loops to run on threads.
    pub use_threads: bool,
    /// Generate code even if no gain is expected, and leave out the size test.
    pub ignore_cost: bool,
}

impl Steps {
    /// Only generates the guard and the source's own loops.
    pub const NONE: Steps = Steps { remove_dead_code: false, reschedule: false, use_threads: false, ignore_cost: true };

    pub fn all(options: &Options) -> Steps {
        Steps {
            remove_dead_code: options.remove_dead_code,
            reschedule: options.reschedule,
            use_threads: options.threading.is_wanted(),
            ignore_cost: options.process_unprofitable,
        }
    }
}

pub struct Optimized {
    /// The model that `program` refers to.
    pub scop: Scop,
    pub tree: Tree,
    pub program: Program,
    /// What was done, in a user's words.
    pub changes: Vec<String>,
    pub removed_dead_code: bool,
}

/// A model with a schedule, and the means to change and to price it.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub scop: Scop,
    pub tree: Tree,
    pub cost: CostModel,
    edges: Edges,
}

pub fn optimize(source: &Scop, options: &Options, target: Target, steps: Steps) -> Result<Optimized> {
    if !options.tests_overlap && !source.overlaps.is_empty() {
        return Err(Error::Declined("its arrays may overlap, and -polly-use-runtime-alias-checks is off".into()));
    }
    let may_gain = || phase("the cost model", options.schedule_budget, || crate::cost::may_gain(source, target));
    if !steps.ignore_cost && !steps.use_threads && !may_gain()? {
        return Err(Error::Unprofitable);
    }
    let optimizer = Optimizer { options, target, steps };
    match optimizer.run(source) {
        Err(Error::NoKernel) => {
            Optimizer { options: &Options { matrix_kernels: false, ..options.clone() }, ..optimizer }.run(source)
        }
        other => other,
    }
}

#[derive(Clone, Copy)]
struct Optimizer<'a> {
    options: &'a Options,
    target: Target,
    steps: Steps,
}

/// What the optional rewrites have made of a model.
#[derive(Default)]
struct Rewritten {
    /// `None` if they changed nothing.
    scop: Option<Scop>,
    removed_dead_code: bool,
    is_peeled: bool,
}

impl Optimizer<'_> {
    fn phase<T>(&self, name: &'static str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        phase(name, self.options.schedule_budget, work)
    }

    fn run(&self, source: &Scop) -> Result<Optimized> {
        let Optimizer { options, target, steps } = *self;
        let simple = self.phase("simplification", || {
            let simple = simplify::simplify(source, options)?;
            // The guard needs these. Better to learn now that it cannot have them than after scheduling.
            simple.gathers.iter().try_for_each(|gather| scans::models(&simple, gather).map(drop))?;
            Ok(simple)
        })?;
        let Rewritten { scop, removed_dead_code, is_peeled } = self.rewrite(&simple)?;
        let mut before = self.in_source_order(simple)?;
        let mut after = scop.map_or_else(|| Ok(before.clone()), |scop| self.in_source_order(scop))?;
        before.cost = before.cost.as_written();

        let mut ignore_cost = steps.ignore_cost;
        if steps.reschedule {
            let proposal =
                self.phase("scheduling", || schedule::propose(&after.scop, &after.edges, &after.cost, options))?;
            // Kernels are built with this option throughout, and cannot afford a second copy of loops that gain nothing.
            ignore_cost |= target.is_hosted && schedule::obeys_fusion_option(&after.scop, &proposal, options.fusion());
            // In the source's order the pieces share one loop, which is then not known to be parallel.
            if ignore_cost || is_peeled || after.cost.cycles(&proposal) < 0.98 * after.cost.cycles(&after.tree) {
                after.tree = proposal;
            }
            after = self.refine(after)?;
        }
        let is_forced = options.threading.is_forced;
        let is_threaded =
            steps.use_threads && schedule::choose_threads(&after.scop, &mut after.tree, &after.cost, is_forced);
        ignore_cost |= is_threaded && is_forced;
        log::debug!(
            "cycles before {:.3?}, after {:.3?}",
            before.cost.breakdown(&[], &before.tree),
            after.cost.breakdown(&[], &after.tree)
        );
        let size_test = if ignore_cost { None } else { self.phase("the cost model", || break_even(&before, &after))? };

        let Candidate { scop, tree, .. } = after;
        let program = lower(&scop, &tree, size_test, options, target)?;
        let changes = summary::changes(&scop, &tree, &program, removed_dead_code);
        Ok(Optimized { scop, tree, program, changes, removed_dead_code })
    }

    fn rewrite(&self, simple: &Scop) -> Result<Rewritten> {
        let (small_budget, mut done) = (self.options.schedule_budget.div_ceil(5), Rewritten::default());
        if self.steps.remove_dead_code {
            let reduced = phase("dead code elimination", small_budget, || simplify::remove_dead_code(simple));
            done.scop = unless_over_budget(reduced)?;
            done.removed_dead_code = done.scop.as_ref().is_some_and(|reduced| lacks_stores(reduced, simple));
        }
        if self.steps.reschedule && self.target.is_hosted {
            let tabled = self.phase("tabulation", || simplify::tabulate(done.scop.as_ref().unwrap_or(simple)))?;
            done.scop = tabled.or(done.scop);
        }
        if self.steps.reschedule {
            let peeled = phase("peeling", small_budget, || simplify::peel(done.scop.as_ref().unwrap_or(simple)));
            if let Some(peeled) = unless_over_budget(peeled)? {
                (done.scop, done.is_peeled) = (Some(peeled), true);
            }
        }
        Ok(done)
    }

    fn in_source_order(&self, scop: Scop) -> Result<Candidate> {
        let edges = phase("dependence analysis", self.options.dependence_budget, || Edges::of(&scop))?;
        let (tree, cost) = self.phase("the cost model", || {
            Ok((edges.annotate(Tree::source(&scop))?, CostModel::new(&scop, self.target)?))
        })?;
        Ok(Candidate { scop, tree, cost, edges })
    }

    /// The steps that build on a schedule: kernels in factorizations, tiles in time, and unroll-and-jam.
    fn refine(&self, mut best: Candidate) -> Result<Candidate> {
        let options = self.options;
        if options.uses_kernels() {
            best = unless_over_budget(self.phase("scheduling", || self.in_blocks(&best)))?.unwrap_or(best);
        }
        if best.tree.has_kernel() {
            best.scop.arrays.push(Array { name: "panels".into(), place: Place::Panels, live_out: false });
        }
        let Candidate { scop, mut tree, cost, edges } = best;
        // Skewed tiles must run in order, which would leave threads only the loops within one.
        if options.tiling && !tree.has_kernel() && !self.steps.use_threads && options.fusion().is_none() {
            let tiled = self.phase("time tiling", || schedule::tile_time(&scop, &tree, &edges, &cost, options));
            tree = unless_over_budget(tiled)?.unwrap_or(tree);
        }
        if options.register_tiling {
            let jam = || schedule::jam(&scop, tree.clone(), &edges, &cost, options.jam_factor).map(Some);
            tree = unless_over_budget(self.phase("unroll-and-jam", jam))?.unwrap_or(tree);
        }
        Ok(Candidate { scop, tree, cost, edges })
    }

    /// With the updates that read their own results split by blocks, if that gives a kernel.
    fn in_blocks(&self, whole: &Candidate) -> Result<Option<Candidate>> {
        let Some(scop) = schedule::split_updates(&whole.scop, &whole.edges)? else { return Ok(None) };
        log::trace!("split by blocks:\n{scop}");
        let (edges, cost) = (Edges::of(&scop)?, CostModel::new(&scop, self.target)?);
        let tree = schedule::propose(&scop, &edges, &cost, self.options)?;
        Ok(tree.has_kernel().then_some(Candidate { scop, tree, cost, edges }))
    }
}

/// Whether `reduced` has lost some instance of `whole` that writes the program's own memory.
fn lacks_stores(reduced: &Scop, whole: &Scop) -> bool {
    let stores = |old: &&Statement| old.body.writes.iter().any(|write| !whole.array(write.access.array).is_temporary());
    let is_kept = |old: &Statement| {
        reduced.position(old.id).is_some_and(|at| reduced.statements[at].domain.plain_is_equal(&old.domain) == Ok(true))
    };
    !whole.statements.iter().filter(stores).all(is_kept)
}

fn lower(scop: &Scop, tree: &Tree, size_test: Option<SizeTest>, options: &Options, target: Target) -> Result<Program> {
    let storage = &phase("the legality check", options.schedule_budget, || checked_storage(scop, tree))?;
    phase("code generation", options.schedule_budget, || Plan { scop, tree, storage, size_test, target }.lower())
}

/// The program for a schedule that someone else has chosen, whatever it costs.
pub fn realize(scop: Scop, tree: Tree, options: &Options, target: Target) -> Result<Optimized> {
    let tree = phase("dependence analysis", options.dependence_budget, || Edges::of(&scop)?.annotate(tree))?;
    let program = lower(&scop, &tree, None, options, target)?;
    Ok(Optimized { scop, tree, program, changes: Vec::new(), removed_dead_code: false })
}

/// For steps that the region can do without.
fn unless_over_budget<T>(result: Result<Option<T>>) -> Result<Option<T>> {
    if let Err(Error::OverBudget(_)) = result { Ok(None) } else { result }
}

/// Has the checker pass the schedule, and the storage that goes with it.
fn checked_storage(scop: &Scop, tree: &Tree) -> Result<IndexMap<crate::model::ArrayId, storage::Storage>> {
    if let Some(violation) = checker::violation(scop, tree)? {
        let array = &scop.array(violation.array).name;
        return Err(Error::Internal(format!("the checker refused a schedule that reorders accesses to `{array}`")));
    }
    let mut all = IndexMap::new();
    for temporary in scop.array_ids().filter(|&array| scop.array(array).is_temporary()) {
        let Some(storage) = storage::plan(scop, tree, temporary)? else { continue };
        if !checker::slots_suffice(scop, tree, temporary, &storage)? {
            return Err(Error::Internal(format!(
                "the checker refused the storage of `{}`",
                scop.array(temporary).name
            )));
        }
        all.insert(temporary, storage);
    }
    for array in scop.array_ids() {
        all.extend(local_arrays::single_cell(scop, tree, array)?.map(|storage| (array, storage)));
    }
    Ok(all)
}
