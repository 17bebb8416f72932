//! The way from a model to a program: rewrite, search, weigh, check, lower.

use crate::check::{Checked, Proved};
use crate::lower::{self, Lowered};
use crate::model::{Error, Options, Result, Scop, Statement, Target, phase, unless_over_budget};
use crate::schedule::{SizeTest, Tree};
use crate::search::{self, Candidate, Edges, Variant};
use crate::{cost, rewrite};

/// The source's order is refined too, unless another is this many times as fast already.
const BEAM_REACH: f64 = 2.0;
/// It must then take less than this part of the other's time.
const BEAM_MARGIN: f64 = 0.9;

const TEAMS: [u32; 6] = [2, 3, 4, 8, 16, 64];

/// The optional steps. A pass that runs alone picks its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Steps {
    /// Remove the instances whose results nothing sees.
    pub remove_dead_code: bool,
    /// Look for a better order.
    pub reschedule: bool,
    /// Look for loops to run on threads.
    pub use_threads: bool,
    /// Generate code even if no gain is expected, and leave out the size test.
    pub ignore_cost: bool,
}

impl Steps {
    /// Only generates the guard and the source's own loops.
    pub const NONE: Steps = Steps { remove_dead_code: false, reschedule: false, use_threads: false, ignore_cost: true };

    /// All that the options allow.
    pub fn all(options: &Options) -> Steps {
        Steps {
            remove_dead_code: options.remove_dead_code,
            reschedule: options.reschedule,
            use_threads: options.threading.is_wanted(),
            ignore_cost: options.process_unprofitable,
        }
    }
}

/// What has become of a region.
pub struct Optimized {
    /// The model that the program refers to, and its schedule.
    pub checked: Checked,
    /// The new code.
    pub lowered: Lowered,
    /// Some store to the program's own memory is gone.
    pub removed_dead_code: bool,
    /// The source was blocked or unrolled by hand, and the model is the plain nest.
    pub is_recovered: bool,
    /// The speed-up that the cost model expects at large sizes, on one thread; 1 if it was not asked.
    pub gain: f64,
    /// The same for rising numbers of threads, if it uses any.
    pub teams: Vec<(u32, f64)>,
}

impl Optimized {
    /// Whether threads run diagonals of tiles.
    pub fn has_wavefront(&self) -> bool {
        self.lowered.outline.loops().any(|inner| inner.threaded_at.is_some())
            && self.checked.tree().loops().iter().any(|each| each.is_threaded && each.second_of_wavefront().is_some())
    }
}

/// What the optional rewrites have made of a model.
#[derive(Default)]
struct Rewritten {
    /// `None` if they changed nothing.
    model: Option<Proved>,
    removed_dead_code: bool,
    is_peeled: bool,
}

/// The best program found for `source`, or why it is to stay as it is.
pub fn optimize(source: &Scop, options: &Options, target: Target, steps: Steps) -> Result<Optimized> {
    let optimized = attempt(source, options, target, steps)?;
    if optimized.lowered.has_all_lanes(optimized.checked.tree()) {
        return Ok(optimized);
    }
    // A block that could only be run in turn is in an order that suits no other kind of vector code.
    attempt(source, &Options { matrix_kernels: false, ..options.clone() }, target, steps)
}

fn attempt(source: &Scop, options: &Options, target: Target, steps: Steps) -> Result<Optimized> {
    if !options.tests_overlap && !source.overlaps.is_empty() {
        return Err(Error::Declined("its arrays may overlap, and -polly-use-runtime-alias-checks is off".into()));
    }
    let budget = options.schedule_budget;
    if !steps.ignore_cost && !steps.use_threads && !phase("the cost model", budget, || cost::may_gain(source, target))?
    {
        return Err(Error::Unprofitable);
    }
    let simple = phase("simplification", budget, || {
        let simple = rewrite::simplify_for_search(source, options)?;
        // Better to learn now than after scheduling that the guard cannot follow an indirect read.
        lower::can_scan(&simple).map(|()| simple)
    })?;
    if steps.reschedule && options.uses_lanes() {
        let plain = phase("recovering the plain nest", budget.div_ceil(2), || rewrite::plain_nest(&simple));
        // Only a kernel of our own is sure to beat the author's blocks.
        match unless_over_budget(plain)?.flatten().map(|plain| scheduled(plain, options, target, steps)) {
            Some(Ok(found)) if found.checked.tree().has_lanes() => {
                return Ok(Optimized { is_recovered: true, ..found });
            }
            Some(Err(error @ Error::Internal(_))) => return Err(error),
            _ => {}
        }
    }
    scheduled(simple, options, target, steps)
}

fn scheduled(simple: Proved, options: &Options, target: Target, steps: Steps) -> Result<Optimized> {
    let budget = options.schedule_budget;
    let Rewritten { model, removed_dead_code, is_peeled } = rewritten(&simple, options, target, steps)?;
    let start = |model| {
        let variant = Variant::new(model, target, options)?;
        phase("the cost model", budget, || variant.in_source_order())
    };
    let mut before = start(simple)?;
    let after = model.map_or_else(|| Ok(before.clone()), start)?;
    before.variant.cost = before.variant.cost.as_written();

    let mut ignore_cost = steps.ignore_cost;
    let mut beam = vec![after];
    if steps.reschedule {
        let is_obedient;
        (beam, is_obedient) = rescheduled(beam.remove(0), options, ignore_cost || is_peeled)?;
        ignore_cost |= is_obedient;
    }
    // An order that is second best as it stands may be best once it is jammed or tiled in time.
    let finished = beam.into_iter().map(|each| each.refined(options, steps.reschedule, steps.use_threads));
    let cycles = |each: &Candidate| each.variant.cost.cycles(&each.tree);
    let better =
        |best: Candidate, other: Candidate| if cycles(&other) < BEAM_MARGIN * cycles(&best) { other } else { best };
    let after = finished.collect::<Result<Vec<_>>>()?.into_iter().reduce(better).expect("the beam is not empty");
    ignore_cost |= options.threading.is_forced && after.tree.has_threads();
    let price = |own: &Candidate| own.variant.cost.breakdown(&[], &own.tree);
    log::debug!("cycles before {:.3?}, after {:.3?}", price(&before), price(&after));
    let size_test =
        if ignore_cost { None } else { phase("the cost model", budget, || search::break_even(&before, &after))? };
    let source = before.variant.cost.cycles(&before.tree);
    let on = |team: u32| source / after.variant.cost.with_team(team.into()).cycles(&after.tree).max(1.0);
    let (gain, teams) =
        (on(1), TEAMS.into_iter().filter(|_| after.tree.has_threads()).map(|team| (team, on(team))).collect());
    Ok(Optimized {
        removed_dead_code,
        gain,
        teams,
        ..finish(after.variant.model, after.tree, size_test, options, target)?
    })
}

/// The program for a schedule that someone else has chosen, whatever it costs.
pub fn realize(model: Proved, tree: Tree, options: &Options, target: Target) -> Result<Optimized> {
    let tree = phase("dependence analysis", options.dependence_budget, || Edges::of(&model)?.annotate(tree))?;
    let optimized = finish(model, tree, None, options, target)?;
    let has_all_lanes = optimized.lowered.has_all_lanes(optimized.checked.tree());
    has_all_lanes
        .then_some(optimized)
        .ok_or(Error::Declined("its bounds are too irregular for a block of vectors".into()))
}

fn rewritten(simple: &Proved, options: &Options, target: Target, steps: Steps) -> Result<Rewritten> {
    let (small_budget, mut done) = (options.schedule_budget.div_ceil(5), Rewritten::default());
    if steps.remove_dead_code {
        let reduced = phase("dead code elimination", small_budget, || rewrite::remove_dead_code(simple));
        done.model = unless_over_budget(reduced)?.flatten();
        done.removed_dead_code = done.model.as_ref().is_some_and(|reduced| lacks_stores(reduced, simple));
    }
    if steps.reschedule && target.is_hosted {
        let tabulate = || rewrite::tabulate(done.model.as_ref().unwrap_or(simple));
        done.model = phase("tabulation", options.schedule_budget, tabulate)?.or(done.model);
    }
    if steps.reschedule {
        let peeled = phase("peeling", small_budget, || rewrite::peel(done.model.as_ref().unwrap_or(simple)));
        if let Some(peeled) = unless_over_budget(peeled)?.flatten() {
            (done.model, done.is_peeled) = (Some(peeled), true);
        }
    }
    Ok(done)
}

/// The orders worth refining, the cheapest first. With `takes_any`, only the new one. Also whether that does as the
/// fusion option says, which counts as a gain.
fn rescheduled(source: Candidate, options: &Options, takes_any: bool) -> Result<(Vec<Candidate>, bool)> {
    let (variant, budget) = (&source.variant, options.schedule_budget);
    let in_chunks = || unless_over_budget(phase("scheduling", budget, || variant.in_chunks(options)));
    let chunked = if options.uses_lanes() { in_chunks()?.flatten() } else { None };
    let is_chunked = chunked.is_some();
    let whole = || Ok(Candidate { tree: phase("scheduling", budget, || variant.propose(options))?, ..source.clone() });
    let proposal = chunked.map_or_else(whole, Ok::<_, Error>)?;
    // An operating system is built with this option throughout, and cannot afford a second copy of loops that gain nothing.
    let is_obedient = variant.cost.target.is_hosted
        && search::obeys_fusion_option(&proposal.variant.model, &proposal.tree, options.fusion());
    if takes_any || is_obedient || is_chunked {
        return Ok((vec![proposal], is_obedient));
    }
    let beam = match variant.cost.cycles(&proposal.tree) / variant.cost.cycles(&source.tree) {
        ratio if ratio < 1.0 && proposal.tree.has_lanes() => vec![proposal],
        ratio if ratio >= 0.98 => vec![source],
        ratio if ratio * BEAM_REACH < 1.0 => vec![proposal],
        _ => vec![proposal, source],
    };
    Ok((beam, is_obedient))
}

/// Whether `reduced` has lost some instance of `whole` that writes the program's own memory.
fn lacks_stores(reduced: &Scop, whole: &Scop) -> bool {
    let stores = |old: &&Statement| old.body.writes.iter().any(|write| !whole.array(write.access.array).is_temporary());
    let is_kept = |old: &Statement| {
        reduced.position(old.id).is_some_and(|at| reduced.statements[at].domain.plain_is_equal(&old.domain) == Ok(true))
    };
    !whole.statements.iter().filter(stores).all(is_kept)
}

fn finish(model: Proved, tree: Tree, sizes: Option<SizeTest>, options: &Options, target: Target) -> Result<Optimized> {
    let checked = phase("the legality check", options.schedule_budget, || Checked::new(model, tree))?;
    let lower = || lower::lower(&checked, sizes.as_ref(), options, target);
    let lowered = phase("code generation", options.schedule_budget, lower)?;
    Ok(Optimized { checked, lowered, removed_dead_code: false, is_recovered: false, gain: 1.0, teams: Vec::new() })
}
