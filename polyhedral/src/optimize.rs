//! The way from a model to a checked program: simplify, schedule, weigh, check, lower.

use crate::cost::{CostModel, Target};
use crate::error::phase;
use crate::model::{Array, Place, Scop, Statement};
use crate::program::{Plan, Program, SizeTest, scans};
use crate::schedule::{self, Style, Tree};
use crate::{Error, Options, Result, checker, dependences, local_arrays, simplify, storage, summary};
use indexmap::IndexMap;

/// The model is rough, so a schedule must promise this speed-up to be taken.
const LEAST_GAIN: f64 = 1.25;
/// Cycles for the guard, and for each buffer or table of rows that it handles.
const GUARD_CYCLES: f64 = 150.0;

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

/// A model with a schedule, and the means to price it.
struct Candidate {
    scop: Scop,
    tree: Tree,
    cost: CostModel,
}

impl Candidate {
    fn cycles(&self, size: f64) -> f64 {
        schedule::cycles_with_threads(&self.tree, &self.cost.at_size(size))
    }

    /// The cycles without any wait for memory.
    fn work(&self, size: f64) -> f64 {
        self.cost.at_size(size).breakdown(&[], &self.tree).0
    }
}

pub fn optimize(source: &Scop, options: &Options, target: Target, steps: Steps) -> Result<Optimized> {
    if !options.tests_overlap && !source.overlaps.is_empty() {
        return Err(Error::Declined("its arrays may overlap, and -polly-use-runtime-alias-checks is off".into()));
    }
    let may_gain = || phase("the cost model", options.schedule_budget, || crate::cost::may_gain(source, target));
    if !steps.ignore_cost && !steps.use_threads && !may_gain()? {
        return Err(Error::Unprofitable);
    }
    match attempt(source, options, target, steps) {
        Err(Error::NoKernel) => attempt(source, &Options { matrix_kernels: false, ..options.clone() }, target, steps),
        other => other,
    }
}

fn attempt(source: &Scop, options: &Options, target: Target, steps: Steps) -> Result<Optimized> {
    let budget = options.schedule_budget;
    let simple = phase("simplification", budget, || simplify::simplify(source, options))?;
    // The guard needs these. Better to learn now that it cannot have them than after scheduling.
    phase("simplification", budget, || {
        simple.gathers.iter().try_for_each(|gather| scans::models(&simple, gather).map(drop))
    })?;
    let mut rewritten = None;
    if steps.remove_dead_code {
        rewritten = unless_over_budget(phase("dead code elimination", budget.div_ceil(5), || {
            simplify::remove_dead_code(&simple)
        }))?;
    }
    let removed_dead_code = rewritten.as_ref().is_some_and(|reduced| {
        let stores =
            |old: &&Statement| old.body.writes.iter().any(|write| !simple.array(write.access.array).is_temporary());
        let is_whole = |old: &Statement| {
            reduced
                .position(old.id)
                .is_some_and(|at| reduced.statements[at].domain.plain_is_equal(&old.domain) == Ok(true))
        };
        !simple.statements.iter().filter(stores).all(is_whole)
    });
    if steps.reschedule && target.is_hosted {
        let tabled = phase("tabulation", budget, || simplify::tabulate(rewritten.as_ref().unwrap_or(&simple)))?;
        rewritten = tabled.or(rewritten);
    }
    let mut is_peeled = false;
    if steps.reschedule {
        let peeled = phase("peeling", budget.div_ceil(5), || simplify::peel(rewritten.as_ref().unwrap_or(&simple)));
        if let Some(peeled) = unless_over_budget(peeled)? {
            (rewritten, is_peeled) = (Some(peeled), true);
        }
    }

    let in_source_order = |scop: &Scop| -> Result<_> {
        let dependences = phase("dependence analysis", options.dependence_budget, || dependences::compute(scop))?;
        let (tree, cost) = phase("the cost model", budget, || {
            Ok((schedule::annotate(Tree::source(scop), &dependences)?, CostModel::new(scop, target)?))
        })?;
        Ok((Candidate { scop: scop.clone(), tree, cost }, dependences))
    };
    let (mut before, dependences) = in_source_order(&simple)?;
    let (mut after, mut dependences) = match &rewritten {
        Some(scop) => in_source_order(scop)?,
        None => (Candidate { scop: simple.clone(), tree: before.tree.clone(), cost: before.cost.clone() }, dependences),
    };
    before.cost = before.cost.as_written();
    let mut steps = steps;
    if steps.reschedule {
        let proposal =
            phase("scheduling", budget, || schedule::propose(&after.scop, &dependences, &after.cost, options))?;
        // Kernels are built with this option throughout, and cannot afford a second copy of loops that gain nothing.
        steps.ignore_cost |=
            target.is_hosted && schedule::obeys_fusion_option(&after.scop, &proposal, options.fusion());
        // In the source's order the pieces share one loop, which is then not known to be parallel.
        if steps.ignore_cost || is_peeled || after.cost.cycles(&proposal) < 0.98 * after.cost.cycles(&after.tree) {
            after.tree = proposal;
        }
        let blocked = phase("scheduling", budget, || {
            let split = if options.uses_kernels() { schedule::split_updates(&after.scop, &dependences)? } else { None };
            let Some(scop) = split else { return Ok(None) };
            log::trace!("split by blocks:\n{scop}");
            let (dependences, cost) = (dependences::compute(&scop)?, CostModel::new(&scop, target)?);
            let tree = schedule::propose(&scop, &dependences, &cost, options)?;
            Ok(tree.has_kernel().then_some((Candidate { scop, tree, cost }, dependences)))
        });
        if let Some(blocked) = unless_over_budget(blocked)? {
            (after, dependences) = blocked;
        }
        if after.tree.has_kernel() {
            after.scop.arrays.push(Array { name: "panels".into(), place: Place::Panels, live_out: false });
        }
    }
    // Skewed tiles must run in order, which would leave threads only the loops within one.
    if steps.reschedule
        && options.tiling
        && !after.tree.has_kernel()
        && !steps.use_threads
        && options.fusion().is_none()
    {
        let tiled = phase("time tiling", budget, || {
            schedule::tile_time(&after.scop, &after.tree, &dependences, &after.cost, options)
        });
        after.tree = unless_over_budget(tiled)?.unwrap_or(after.tree);
    }
    if steps.reschedule && options.register_tiling {
        let jammed = phase("unroll-and-jam", budget, || {
            schedule::jam(&after.scop, after.tree.clone(), &dependences, &after.cost, options.jam_factor).map(Some)
        });
        after.tree = unless_over_budget(jammed)?.unwrap_or(after.tree);
    }
    let is_forced = options.threading.is_forced;
    let is_threaded =
        steps.use_threads && schedule::choose_threads(&after.scop, &mut after.tree, &after.cost, is_forced);
    let steps = Steps { ignore_cost: steps.ignore_cost || (is_threaded && is_forced), ..steps };
    log::debug!(
        "cycles before {:.3?}, after {:.3?}",
        before.cost.breakdown(&[], &before.tree),
        after.cost.breakdown(&[], &after.tree)
    );
    let size_test =
        if steps.ignore_cost { None } else { phase("the cost model", budget, || break_even(&before, &after))? };

    let Candidate { scop, tree, .. } = &after;
    let storage = phase("the legality check", budget, || checked_storage(scop, tree))?;
    let program =
        phase("code generation", budget, || Plan { scop, tree, storage: &storage, size_test, target }.lower())?;
    let changes = summary::changes(scop, tree, &program, removed_dead_code);
    Ok(Optimized { scop: after.scop, tree: after.tree, program, changes, removed_dead_code })
}

/// The program for a schedule that someone else has chosen, whatever it costs.
pub fn realize(scop: Scop, tree: Tree, options: &Options, target: Target) -> Result<Optimized> {
    let budget = options.schedule_budget;
    let tree = &phase("dependence analysis", options.dependence_budget, || {
        schedule::annotate(tree, &dependences::compute(&scop)?)
    })?;
    let storage = &phase("the legality check", budget, || checked_storage(&scop, tree))?;
    let program =
        phase("code generation", budget, || Plan { scop: &scop, tree, storage, size_test: None, target }.lower())?;
    Ok(Optimized { scop, tree: tree.clone(), program, changes: Vec::new(), removed_dead_code: false })
}

/// For steps that the region can do without.
fn unless_over_budget<T>(result: Result<Option<T>>) -> Result<Option<T>> {
    if let Err(Error::OverBudget(_)) = result { Ok(None) } else { result }
}

/// The test for sizes at which `after` wins; an error if there are none.
fn break_even(before: &Candidate, after: &Candidate) -> Result<Option<SizeTest>> {
    const SMALLEST_SIZE: f64 = 8.0;
    let extras = after.scop.arrays.iter().filter(|array| array.layout().is_none_or(|layout| layout.has_rows())).count();
    let row_tables =
        after.scop.arrays.iter().filter(|array| array.layout().is_some_and(|layout| layout.has_rows())).count();
    let mut scans: Vec<i32> = after.scop.lengths.iter().map(|check| check.counters as i32).collect();
    for gather in &after.scop.gathers {
        scans.extend(scans::models(&after.scop, gather)?.iter().map(|scan| scan.statements[0].depth() as i32));
    }
    let sheds_checks = before.scop.loops.iter().any(|each| each.has_blocking_check);
    let gain = |size: f64| {
        let scanning: f64 = scans.iter().map(|&depth| 3.0 * size.powi(depth)).sum();
        // Sorting the rows of a table costs about this much for each.
        let guard = GUARD_CYCLES * (1 + extras) as f64 + 300.0 * size * row_tables as f64;
        let overall = before.cycles(size) / (after.cycles(size) + guard + scanning);
        // Vectors in the place of checks pay off on data that is in the cache, and do no harm on data that is not.
        let in_cache = || before.work(size) / (after.work(size) + guard + scanning);
        if sheds_checks && overall >= 1.0 { overall.max(in_cache()) } else { overall }
    };
    let sizes = std::iter::successors(Some(before.cost.size), |size| Some((size * 0.7).floor()));
    let Some(size) = sizes.take_while(|&size| size >= SMALLEST_SIZE && gain(size) >= LEAST_GAIN).last() else {
        return Err(Error::Unprofitable);
    };
    let cost = after.cost.at_size(size);
    let weight = |statement: &&Statement| after.cost.weight(statement.id, 0);
    let Some(heaviest) = after.scop.statements.iter().max_by(|a, b| weight(a).total_cmp(&weight(b))) else {
        return Ok(None);
    };
    let loops = after.tree.shared_loops(&[heaviest.id]);
    let least = |inner: &&schedule::Loop| {
        let least = match inner.style {
            Style::Kernel => crate::contraction::LEAST_EXTENT,
            Style::Unrolled => return None,
            _ if inner.is_innermost() => (2 * cost.lanes(heaviest.id)).clamp(8, 16),
            _ => return None,
        };
        Some((inner.rows[&heaviest.id].moves(0)?, least))
    };
    let is_per_step = schedule::is_tiled_in_time(&after.tree, heaviest.id);
    let grid = if is_per_step { schedule::least_grid(&after.scop, heaviest) } else { 0.0 };
    Ok(Some(SizeTest {
        is_per_step,
        statement: heaviest.id,
        // The extents of a deep nest are far from equal, so it is held to the size of a shallow one.
        instances: cost.instances(heaviest.id, is_per_step.into()).min(size.powi(3)).min(1e15).max(grid) as i64,
        extents: loops.iter().filter_map(least).collect(),
    }))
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
