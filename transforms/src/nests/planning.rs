//! What is to become of one nest.

use polly_analysis::detect::{Candidate, Search};
use polly_analysis::model::Model;
use polly_analysis::rejection::Rejection;
use polly_analysis::target;
use polly_llvm::Analyses;
use polly_polyhedral::{Error, Optimized, Options, Steps, explain};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

pub(crate) struct Plan {
    pub model: Model,
    pub optimized: Optimized,
    /// The JSCoP file that its schedule comes from.
    pub file: Option<PathBuf>,
}

/// What a run over a function's nests is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// All that the options allow.
    Optimize,
    /// The same, in silence about the nests that stay, as these get a second try.
    OptimizeEarly,
    /// Only add versions on threads. The source's loops stay open for a serial one.
    Threads,
    /// Only run loops in lanes.
    Lanes,
    /// These two keep the source's order, and change a nest whenever there is something to do.
    HoistLoads,
    /// As the last.
    RemoveDeadCode,
}

impl Goal {
    pub(super) fn pass(self) -> &'static str {
        match self {
            Goal::Optimize | Goal::OptimizeEarly | Goal::Threads => "polly",
            Goal::Lanes => "polly-lanes",
            Goal::HoistLoads => "polly-invariant-load-hoisting",
            Goal::RemoveDeadCode => "polly-dce",
        }
    }
}

/// Runs `work`, and turns a panic in it into an internal error.
pub(crate) fn catching<T>(work: impl FnOnce() -> Result<T, Rejection>) -> Result<T, Rejection> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::Internal(text.unwrap_or("a panic").into()).into())
    })
}

/// Models and optimizes one candidate, without touching the IR.
pub(crate) fn plan(
    search: &Search,
    candidate: &Candidate,
    analyses: Analyses,
    options: &Options,
    goal: Goal,
) -> Result<Plan, Rejection> {
    catching(|| {
        let model = search.model(candidate)?;
        log::trace!("model:\n{}", model.scop);
        let steps = match goal {
            Goal::Optimize | Goal::OptimizeEarly | Goal::Threads => Steps::all(options),
            Goal::HoistLoads if model.scop.preloads.is_empty() => return Err(Error::Unprofitable.into()),
            Goal::HoistLoads | Goal::Lanes => Steps::NONE,
            Goal::RemoveDeadCode => Steps { remove_dead_code: true, ..Steps::NONE },
        };
        let target = target::target(model.region.preheader.function(), analyses, options);
        let optimized = polly_polyhedral::optimize(&model.scop, options, target, steps)?;
        log::debug!("program:\n{}{}", optimized.checked.scop(), explain::listing(&optimized));
        log::trace!("code:\n{}", optimized.lowered.program.code);
        let has_blocks =
            || optimized.checked.tree().loops().iter().any(|each| each.block.is_some() || each.is_threaded);
        match goal {
            // Its data is cold, and few enough for the cache. Only registers are left to gain from.
            Goal::Optimize
                if !steps.ignore_cost
                    && !has_blocks()
                    && search.is_tile(candidate)
                    && model.scop.statements.iter().all(|own| own.depth() <= 2) =>
            {
                Err(Error::Unprofitable.into())
            }
            Goal::Threads if optimized.lowered.outline.loops().all(|each| each.threaded_at.is_none()) => {
                Err(Error::Unprofitable.into())
            }
            Goal::RemoveDeadCode if !optimized.removed_dead_code => Err(Error::Unprofitable.into()),
            _ => Ok(Plan { model, optimized, file: None }),
        }
    })
}

/// What promises most for a nest that a model can run on threads.
pub(super) enum Best {
    /// Just that, from this many threads on.
    Threads(u32),
    Serial,
    Lanes,
}

pub(super) fn weigh_threads(plan: &Plan, in_lanes: f64, analyses: Analyses, options: &Options) -> Best {
    const MARGIN: f64 = 1.2;
    let (options, function) = (options.serial(), plan.model.region.preheader.function());
    let target = target::target(function, analyses, &options);
    let serial = || Ok(polly_polyhedral::optimize(&plan.model.scop, &options, target, Steps::all(&options))?);
    let serial = catching(serial).map_or(1.0, |serial| serial.gain);
    match plan.optimized.teams.iter().find(|(_, gain)| *gain >= MARGIN * serial.max(in_lanes)) {
        // Lanes on a few threads would do as well as the model on many.
        Some(&(team, _)) if team == 2 || in_lanes <= serial || plan.optimized.has_wavefront() => Best::Threads(team),
        _ if in_lanes > serial => Best::Lanes,
        _ => Best::Serial,
    }
}
