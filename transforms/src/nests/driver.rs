//! The loop over a function's candidates.

use super::finishing::finish;
use super::jscop;
use super::planning::{Best, Goal, Plan, catching, weigh_threads};
use super::remarks::{Remarks, is_generated};
use super::verdicts;
use super::widening::{gain_in_lanes, prefers_lanes, share_all, straighten_all, widen_all};
use crate::codegen::Generated;
use crate::reshape::{self, Reshaped};
use crate::{canonical, codegen, straighten};
use itertools::Itertools;
use polly_analysis::detect::{Search, are_all_blocked, has_candidates};
use polly_analysis::graph::flow_order;
use polly_analysis::rejection::{Reason, Rejection};
use polly_analysis::{lanes, profile, target};
use polly_llvm::{Analyses, Block, Function, Location, Scratch};
use polly_polyhedral::{Allowance, Error, Options};

/// After this many regions of one function have run out of budget, its other nests are left alone.
const MAX_OVER_BUDGET: usize = 3;
/// While other nests wait, one gets this part of the budget. If that is too little, it tries again after them.
const SHARES: u64 = 3;
/// Even the nests that gain most pay this share of their cost, so that a function's budget stays a bound.
const MAX_DISCOUNT: f64 = 3.0;
/// LLVM's later passes take as long over one new instruction as isl over this many operations.
const OPERATIONS_PER_INSTRUCTION: u64 = 48;

/// Returns whether the function changed.
pub fn run(function: Function, analyses: Analyses, options: &Options, goal: Goal, may_be_raw: bool) -> bool {
    if function.string_attribute(codegen::ON_THREAD).is_some() {
        return pursue(function, analyses, &options.serial(), goal, may_be_raw);
    }
    // What the user has forced is not weighed against a serial version.
    let is_forced = options.threading.is_forced || options.process_unprofitable || options.fusion().is_some();
    if goal != Goal::Optimize
        || !options.threading.is_automatic
        || is_forced
        || jscop::Exchange::new(function, options, goal).has_files()
    {
        return pursue(function, analyses, options, goal, may_be_raw);
    }
    let known = function.module().functions().len();
    // The threaded versions fall back on the source's loops, which then get just what they would without threads.
    let threaded = Allowance::aside(2 * options.function_budget, || {
        pursue(function, analyses, options, Goal::Threads, may_be_raw)
    });
    let added = if threaded { function.module().functions().split_off(known) } else { Vec::new() };
    for body in added.into_iter().filter(|body| body.string_attribute(codegen::ON_THREAD).is_some()) {
        Allowance::aside(options.function_budget, || run(body, analyses, options, goal, false));
    }
    pursue(function, analyses, &options.serial(), goal, may_be_raw) || threaded
}

fn pursue(function: Function, analyses: Analyses, options: &Options, goal: Goal, may_be_raw: bool) -> bool {
    let mut exchange = jscop::Exchange::new(function, options, goal);
    let every_loop = options.process_unprofitable
        || exchange.has_files()
        || options.threading.is_wanted()
        || (options.fusion().is_some() && !target::is_system_code(function))
        || matches!(goal, Goal::HoistLoads | Goal::RemoveDeadCode);
    let mut remarks = Remarks::new(function, goal.pass(), options);
    let is_hopeless = || are_all_blocked(&analyses.loops(function).top_level(), analyses, options);
    let models = goal != Goal::Lanes
        && has_candidates(function, analyses, options, every_loop)
        && (every_loop || may_be_raw || remarks.hears_reasons() || !is_hopeless());
    let in_lanes = matches!(goal, Goal::Optimize | Goal::Lanes)
        && !exchange.has_files()
        && (lanes::has_candidates(function, analyses, options) || (may_be_raw && function.has_promotable_allocas()));
    let is_free = goal == Goal::Optimize && !exchange.has_files();
    let main_stage = |scratch: &Scratch, remarks: &mut Remarks| {
        let reshapes = (is_free || goal == Goal::Threads)
            && options.reschedule
            && options.generates_code
            && !target::is_system_code(function);
        let reshaped = if reshapes { reshape::run(scratch.function(), analyses) } else { Reshaped::default() };
        reshaped.collapsed.iter().for_each(|&location| remarks.split_collapsed(location));
        let bent = || if is_free { straighten::candidates(scratch.function(), analyses, options) } else { Vec::new() };
        let specializes = in_lanes && is_free && options.specializes;
        let mut short_rows =
            if specializes { lanes::find_short_rows(scratch.function(), analyses) } else { Vec::new() };
        if !short_rows.is_empty() {
            // Rows with edges are not short.
            let (loops, bent) = (analyses.loops(scratch.function()), bent());
            short_rows
                .retain(|rows| loops.loop_of(rows.header).is_none_or(|of| !bent.iter().any(|&own| of.contains(own))));
        }
        let mut generated =
            Vec::from_iter(reshaped.collapsed.first().filter(|_| is_free).map(|_| Generated::in_place()));
        let mut taken = Vec::new();
        if models || reshaped.has_changed {
            let new;
            (new, taken) =
                optimize_all(scratch, analyses, options, (goal, every_loop, in_lanes), remarks, &mut exchange);
            generated.extend(new);
        }
        if goal == Goal::Threads {
            generated.extend(share_all(scratch, analyses, options, &taken, remarks));
        }
        if in_lanes {
            generated.extend(widen_all(scratch, analyses, options, (&short_rows, &bent()), remarks));
        }
        generated
    };
    let mut changed = (models || in_lanes) && on_copy(function, analyses, may_be_raw, &mut remarks, main_stage);
    if is_free && !straighten::candidates(function, analyses, options).is_empty() {
        let last_stage = |scratch: &Scratch, remarks: &mut Remarks| straighten_all(scratch, analyses, options, remarks);
        changed |= on_copy(function, analyses, false, &mut remarks, last_stage);
    }
    if goal == Goal::Optimize && remarks.hears_reasons() && !is_generated(function) {
        judge_the_rest(function, analyses, options, may_be_raw, &mut remarks);
    }
    if matches!(goal, Goal::OptimizeEarly | Goal::Threads) {
        remarks.withdraw_failures();
    }
    remarks.emit();
    changed
}

fn canonical_copy(function: Function, analyses: Analyses, may_be_raw: bool) -> Result<Scratch, Rejection> {
    let declined = |why: &str| Error::Declined(why.into());
    target::unsupported(function).map_or(Ok(()), |why| Err(declined(why)))?;
    let scratch =
        Scratch::new(function, analyses).ok_or_else(|| declined("the function takes the address of a label"))?;
    canonical::prepare(scratch.function(), analyses, may_be_raw);
    Ok(scratch)
}

fn judge_the_rest(function: Function, analyses: Analyses, options: &Options, may_be_raw: bool, remarks: &mut Remarks) {
    if analyses.loops(function).top_level().is_empty() {
        return;
    }
    let judged = catching(|| {
        let copy = canonical_copy(function, analyses, may_be_raw)?;
        verdicts::complete(copy.function(), analyses, options, remarks);
        Ok(())
    });
    judged.unwrap_or_else(|why| remarks.rejected_all(analyses, &why));
}

/// Runs `stage` on a canonical copy of the function, which takes its place if there is new code. Returns whether so.
fn on_copy(
    function: Function,
    analyses: Analyses,
    may_be_raw: bool,
    remarks: &mut Remarks,
    stage: impl FnOnce(&Scratch, &mut Remarks) -> Vec<Generated>,
) -> bool {
    let outcome = catching(|| {
        let scratch = canonical_copy(function, analyses, may_be_raw)?;
        let generated = stage(&scratch, remarks);
        if generated.is_empty() {
            remarks.withdraw_changes();
            return Ok(false);
        }
        scratch.function().verify().map_err(|why| Error::Internal(format!("invalid code was generated: {why}")))?;
        scratch.commit();
        remarks.confirm();
        finish(function, analyses, &generated);
        Ok(true)
    });
    if let Err(rejection) = &outcome {
        remarks.withdraw_changes();
        remarks.rejected_all(analyses, rejection);
    }
    outcome == Ok(true)
}

/// The part of its `cost` that a nest earns back by its expected gain.
fn earned(cost: u64, gain: f64) -> u64 {
    cost - (cost as f64 / (gain / 2.0).clamp(1.0, MAX_DISCOUNT)) as u64
}

/// Also returns the blocks of the nests that are best off with a model.
fn optimize_all(
    scratch: &Scratch,
    analyses: Analyses,
    options: &Options,
    (goal, every_loop, in_lanes): (Goal, bool, bool),
    remarks: &mut Remarks,
    exchange: &mut jscop::Exchange,
) -> (Vec<Generated>, Vec<Block>) {
    exchange.name_blocks(scratch.function(), analyses);
    let mut search = Search::new(scratch.function(), analyses, options, every_loop);
    let (mut generated, mut over_budget) = (Vec::new(), 0);
    let order = flow_order(scratch.function());
    let (mut costly, mut taken) = (Vec::new(), Vec::new());
    loop {
        let first_try = search.most_promising();
        let must_share = first_try.is_some() && search.has_nests() && !exchange.has_files();
        let Some(candidate) = first_try.or_else(|| costly.pop()) else { break };
        remarks.place = order.iter().position(|block| *block == candidate.headers[0]).unwrap_or(order.len());
        log::debug!("{}: nest at line {:?}", scratch.original().name(), candidate.location.map(Location::line));
        if Allowance::is_spent() {
            remarks.out_of_budget(candidate.locations(analyses));
            continue;
        }
        let loops = analyses.loops(scratch.function());
        if candidate.headers.iter().filter_map(|&header| loops.loop_of(header)).all(profile::is_cold)
            && !exchange.has_files()
        {
            remarks.rejected(candidate.location, &Reason::ColdLoop.into());
            continue;
        }
        if over_budget == MAX_OVER_BUDGET {
            remarks.rejected(candidate.location, &Error::OverBudget("this function").into());
            continue;
        }
        let used = Allowance::used();
        let share = Allowance::new(if must_share { options.function_budget.div_ceil(SHARES) } else { 0 });
        let planned = exchange.plan(&search, &candidate, analyses);
        let needs_more = must_share && planned.is_err() && Allowance::is_spent();
        drop(share);
        match planned {
            _ if needs_more => costly.insert(0, candidate),
            Ok(_) if !options.generates_code => {
                remarks.rejected(candidate.location, &Error::Declined("code generation is off".into()).into());
            }
            Ok(Plan { optimized, .. }) if in_lanes && prefers_lanes(&candidate, &optimized, analyses, options) => {}
            Ok(plan) => {
                let weigh = || weigh_threads(&plan, gain_in_lanes(&candidate, analyses, options), analyses, options);
                let least_team = match (goal == Goal::Threads).then(weigh) {
                    Some(Best::Lanes) => continue,
                    Some(Best::Threads(team)) => Some(team),
                    Some(Best::Serial) | None => None,
                };
                taken.extend(&plan.model.region.blocks);
                if goal == Goal::Threads && least_team.is_none() {
                    continue;
                }
                let Plan { model, optimized, file } = plan;
                let setting = codegen::Setting {
                    options,
                    name: &scratch.original().name(),
                    labels: &[],
                    stays_in_place: false,
                    least_team,
                };
                let locations = candidate.locations(analyses);
                let size = scratch.function().instruction_count();
                let new = codegen::generate(&model, &optimized, analyses, setting);
                let added =
                    (scratch.function().instruction_count().saturating_sub(size) + new.routine_instructions) as u64;
                generated.push(new);
                log::debug!("new code: {added} instructions");
                Allowance::charge(added * OPERATIONS_PER_INSTRUCTION);
                Allowance::refund(earned(Allowance::used() - used, optimized.gain));
                remarks.optimized(&locations, optimized, file);
                least_team.into_iter().for_each(|team| remarks.needs_team(candidate.location, team));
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
    (generated, taken)
}
