//! Takes a function's nests, one after another, from detection to new code.
//!
//! All work happens on a scratch copy, which replaces the function only if some nest was improved and the result
//! passes LLVM's verifier. Whatever else happens, the function stays exactly as it was, and a remark says why.

mod jscop;
mod remarks;

use crate::{addresses, canonical, codegen};
use itertools::Itertools;
use polly_analysis::detect::{Candidate, Search, are_all_blocked, has_candidates};
use polly_analysis::graph::with_callers;
use polly_analysis::model::Model;
use polly_analysis::rejection::{Reason, Rejection};
use polly_analysis::target;
use polly_llvm::{Analyses, Function, Location, Remark, RemarkKind, Scratch};
use polly_polyhedral::{Allowance, Error, Optimized, Options, Steps};
use remarks::Remarks;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// After this many regions of one function have run out of budget, its other nests are left alone.
const MAX_OVER_BUDGET: usize = 3;
/// LLVM's later passes take as long over one new instruction as isl over this many operations.
const OPERATIONS_PER_INSTRUCTION: u64 = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Optimize,
    /// The same, in silence about the nests that stay, as these get a second try.
    OptimizeEarly,
    /// These two keep the source's order, and change a nest whenever there is something to do.
    HoistLoads,
    RemoveDeadCode,
}

impl Goal {
    fn pass(self) -> &'static str {
        match self {
            Goal::Optimize | Goal::OptimizeEarly => "polly",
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
) -> Result<(Model, Optimized), Rejection> {
    catching(|| {
        let model = search.model(candidate)?;
        log::trace!("model:\n{}", model.scop);
        let steps = match goal {
            Goal::Optimize | Goal::OptimizeEarly => Steps::all(options),
            Goal::HoistLoads if model.scop.preloads.is_empty() => return Err(Error::Unprofitable.into()),
            Goal::HoistLoads => Steps::NONE,
            Goal::RemoveDeadCode => Steps { remove_dead_code: true, ..Steps::NONE },
        };
        let target = target::target(model.region.preheader.function(), analyses, options);
        let optimized = polly_polyhedral::optimize(&model.scop, options, target, steps)?;
        log::debug!("program:\n{}{}", optimized.scop, optimized.program.display(&optimized.scop));
        match goal {
            Goal::RemoveDeadCode if !optimized.removed_dead_code => Err(Error::Unprofitable.into()),
            _ => Ok((model, optimized)),
        }
    })
}

/// Returns whether the function changed.
pub fn run(function: Function, analyses: Analyses, options: &Options, goal: Goal, may_be_raw: bool) -> bool {
    let mut exchange = jscop::Exchange::new(function, options, goal);
    let every_loop = options.process_unprofitable
        || exchange.has_files()
        || options.threading.is_wanted()
        || (options.fusion().is_some() && !target::is_kernel_code(function))
        || matches!(goal, Goal::HoistLoads | Goal::RemoveDeadCode);
    if !has_candidates(function, analyses, options, every_loop) {
        return false;
    }
    let mut remarks = Remarks::new(function, goal.pass(), options);
    let is_hopeless = || are_all_blocked(&analyses.loops(function).top_level(), analyses, options);
    if !every_loop && !may_be_raw && !remarks.hears_reasons() && is_hopeless() {
        return false;
    }
    let outcome = catching(|| {
        let declined = |why: &str| Error::Declined(why.into());
        target::unsupported(function).map_or(Ok(()), |why| Err(declined(why)))?;
        let scratch =
            Scratch::new(function, analyses).ok_or_else(|| declined("the function takes the address of a label"))?;
        canonical::prepare(scratch.function(), analyses, may_be_raw);
        let generated = optimize_all(&scratch, analyses, options, every_loop, &mut remarks, &mut exchange);
        if generated.is_empty() {
            return Ok(false);
        }
        scratch.function().verify().map_err(|why| Error::Internal(format!("invalid code was generated: {why}")))?;
        scratch.commit();
        finish(function, analyses, &generated);
        Ok(true)
    });
    if let Err(rejection) = &outcome {
        remarks.withdraw_successes();
        remarks.rejected(function.location(), rejection);
    }
    if goal == Goal::OptimizeEarly {
        remarks.withdraw_failures();
    }
    remarks.emit();
    outcome == Ok(true)
}

/// The new code is in place by now, and is right at every step of tidying it.
pub(crate) fn finish(function: Function, analyses: Analyses, generated: &[codegen::Generated]) {
    let tidied = catching(|| {
        tidy(function, analyses, generated);
        Ok(())
    });
    if let Err(why) = tidied {
        forget_effects(function);
        analyses.invalidate(function);
        let message = format!("left the new code untidied: {}", why.reason);
        function.emit(&Remark {
            kind: RemarkKind::Missed,
            pass: "polly",
            name: "InternalError",
            location: None,
            message,
        });
    }
}

/// Moves new code out of the way of the old where that helps, and cleans it up.
fn tidy(function: Function, analyses: Analyses, generated: &[codegen::Generated]) {
    let outline = |nest: &codegen::Generated| {
        let home = (!nest.movable.is_empty()).then(|| function.outline(&nest.movable))??;
        nest.attributes.iter().for_each(|attribute| home.add_attribute(attribute));
        Some(home)
    };
    let homes = generated.iter().map(|nest| outline(nest).unwrap_or(function)).collect_vec();
    polly_polyhedral::faults::panic_if_asked("finishing");
    let bodies =
        generated.iter().flat_map(|nest| &nest.threaded).filter_map(|threaded| threaded.outline()).collect_vec();
    analyses.invalidate(function);
    generated.iter().zip(&homes).filter(|(nest, _)| nest.calls_library).for_each(|(_, &home)| forget_effects(home));
    for home in homes.into_iter().chain(bodies).unique() {
        canonical::clean_up(home, analyses);
        addresses::run_before_vectorizer(home, analyses);
    }
}

fn optimize_all(
    scratch: &Scratch,
    analyses: Analyses,
    options: &Options,
    every_loop: bool,
    remarks: &mut Remarks,
    exchange: &mut jscop::Exchange,
) -> Vec<codegen::Generated> {
    exchange.name_blocks(scratch.function(), analyses);
    let mut search = Search::new(scratch.function(), analyses, options, every_loop);
    let (mut generated, mut over_budget) = (Vec::new(), 0);
    while let Some(candidate) = search.next_candidate() {
        log::debug!("{}: nest at line {:?}", scratch.original().name(), candidate.location.map(Location::line));
        if Allowance::is_spent() {
            remarks.out_of_budget(candidate.locations(analyses));
            continue;
        }
        if over_budget == MAX_OVER_BUDGET {
            remarks.rejected(candidate.location, &Error::OverBudget("this function").into());
            continue;
        }
        match exchange.plan(&search, &candidate, analyses) {
            Ok(_) if !options.generates_code => {
                remarks.rejected(candidate.location, &Error::Declined("code generation is off".into()).into());
            }
            Ok((model, optimized)) => {
                let setting =
                    codegen::Setting { options, name: &scratch.original().name(), labels: &[], stays_in_place: false };
                let size = scratch.function().instruction_count();
                generated.push(codegen::generate(&model, &optimized, analyses, setting));
                let added = scratch.function().instruction_count().saturating_sub(size) as u64;
                log::debug!("new code: {added} instructions");
                Allowance::charge(added * OPERATIONS_PER_INSTRUCTION);
                remarks.optimized(candidate.location, optimized);
            }
            Err(Rejection { reason: Reason::Stopped(Error::OverBudget(_)), .. }) if Allowance::is_spent() => {
                remarks.out_of_budget(candidate.locations(analyses));
            }
            Err(rejection) => {
                log::debug!("rejected: {}", rejection.reason);
                let stopped = if let Reason::Stopped(error) = &rejection.reason { Some(error) } else { None };
                over_budget += usize::from(matches!(stopped, Some(Error::OverBudget(_))));
                let is_final = stopped == Some(&Error::Unprofitable);
                if !is_final {
                    search.split(&candidate);
                }
                // The loops of a run that is split each get their own remark.
                let is_spoken_for = rejection.reason == Reason::Requested && search.has_request(&candidate);
                if !is_spoken_for
                    && (is_final || candidate.headers.len() == 1 || matches!(stopped, Some(Error::Internal(_))))
                {
                    let all =
                        if remarks.hears_reasons() { search.reasons(&candidate, rejection) } else { vec![rejection] };
                    for (nest, rejection) in candidate.locations(analyses).into_iter().cartesian_product(&all) {
                        remarks.rejected(nest, rejection);
                    }
                }
            }
        }
    }
    exchange.report_unused_files();
    generated
}

/// A function that now calls the C library no longer has the effects that LLVM inferred, and nor do its callers.
fn forget_effects(function: Function) {
    with_callers(function).into_iter().for_each(Function::forget_effects);
}
