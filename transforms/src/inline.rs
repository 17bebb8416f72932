//! Inlines the calls in a nest if, and only if, the nest can then be optimized.
//!
//! ```text
//! for (j) for (i) update(&a[i][j]);     =>     for (j) for (i) a[i][j] = ...;
//! ```
//!
//! Inlining is always legal where LLVM allows it. The question is only whether it pays, so it is tried on a
//! scratch copy, which is kept if the optimizer accepts the nest.

use crate::nests::{Goal, plan};
use crate::{canonical, fusion};
use itertools::Itertools;
use polly_analysis::detect::{Candidate, Search};
use polly_analysis::model::has_role;
use polly_analysis::rejection::Reason;
use polly_analysis::{loop_metadata, target};
use polly_llvm::{Analyses, Block, Function, Inst, Location, Loop, Opcode, Remark, RemarkKind, Scratch};
use polly_polyhedral::{Error, Options};

/// Limits on the instructions that one nest may gain, on calls within calls, and on trials in one function.
const MAX_GROWTH: usize = 1500;
const MAX_ROUNDS: usize = 4;
const MAX_TRIALS: usize = 8;

fn calls(blocks: Vec<Block>) -> impl Iterator<Item = Inst> {
    let is_call =
        |inst: &Inst| matches!(inst.opcode(), Opcode::Call | Opcode::Invoke) && inst.intrinsic_name().is_none();
    blocks.into_iter().flat_map(Block::instructions).filter(is_call)
}

fn inlinable(call: Inst, analyses: Analyses) -> Option<Function> {
    let caller = call.block().function();
    let callee =
        call.callee().filter(|callee| !callee.is_declaration() && !callee.is_interposable() && *callee != caller)?;
    let is_allowed = !call.is_noinline_call() && !callee.has_attribute("noinline") && !callee.has_attribute("optnone");
    (is_allowed && callee.instruction_count() <= MAX_GROWTH && analyses.can_inline(caller, call)).then_some(callee)
}

/// Whether every call among `blocks`, and in what they call, can be inlined or has no effects to speak of.
fn can_clear(blocks: Vec<Block>, analyses: Analyses, rounds: usize) -> bool {
    let is_cold = |call: &Inst| call.block().terminator().is_some_and(|end| end.opcode() == Opcode::Unreachable);
    calls(blocks).filter(|call| !is_cold(call)).all(|call| match inlinable(call, analyses) {
        Some(callee) if rounds > 0 => can_clear(callee.blocks(), analyses, rounds - 1),
        _ => has_role(call, analyses),
    })
}

/// The headers of the loops that inlining could free of calls, each before the loops inside it.
fn blocked(nests: Vec<Loop>, analyses: Analyses) -> Vec<Block> {
    let with_inner = |nest: Loop| {
        let callees = calls(nest.blocks()).filter_map(|call| inlinable(call, analyses)).collect_vec();
        if callees.is_empty() || loop_metadata::is_done(nest) {
            return Vec::new();
        }
        let is_nest = !nest.sub_loops().is_empty()
            || callees.iter().any(|&callee| !analyses.loops(callee).top_level().is_empty());
        let own = (is_nest && can_clear(nest.blocks(), analyses, MAX_ROUNDS)).then_some(nest.header());
        own.into_iter().chain(blocked(nest.sub_loops(), analyses)).collect()
    };
    nests.into_iter().flat_map(with_inner).collect()
}

/// Returns whether the function changed.
pub fn run(function: Function, analyses: Analyses, options: &Options) -> bool {
    let (mut failures, mut changed) = (0, false);
    for _ in 0..MAX_TRIALS {
        // A success renews every block, but leaves the nests that failed in front and in their order.
        let Some(&header) = blocked(analyses.loops(function).top_level(), analyses).get(failures) else { break };
        match try_nest(function, header, analyses, options) {
            Some(()) => changed = true,
            None => failures += 1,
        }
    }
    changed
}

/// Tells of a trial that ended for a reason of ours, not of the nest's.
fn report_failure(function: Function, location: Option<Location>, reason: &Reason) {
    if matches!(reason, Reason::Stopped(Error::Internal(_) | Error::OverBudget(_))) {
        let (name, message) = (reason.name(), format!("gave up a trial of inlining: {reason}"));
        function.emit(&Remark { kind: RemarkKind::Missed, pass: "polly-inline", name, location, message });
    }
}

/// Inlines a copy of `callee` whose multiply-adds are settled, so that its arguments cannot change how they round.
fn inline_settled(call: Inst, callee: Function, analyses: Analyses) -> Option<bool> {
    let settled = Scratch::new(callee, analyses)?;
    fusion::settle(&settled.function().blocks(), analyses);
    call.set_operand(call.operands().len() - 1, settled.function().value());
    Some(call.block().function().inline_call(call))
}

fn try_nest(function: Function, header: Block, analyses: Analyses, options: &Options) -> Option<()> {
    let scratch = Scratch::new(function, analyses).filter(|_| target::unsupported(function).is_none())?;
    let (copy, header) = (scratch.function(), scratch.copy_of(header));
    let nest = || analyses.loops(copy).loop_of(header).filter(|nest| nest.header() == header);
    let location = nest()?.location();
    let can_optimize = || {
        let candidate = Candidate { headers: vec![nest()?.header()], location: None };
        let planned = plan(&Search::new(copy, analyses, options, true), &candidate, analyses, options, Goal::Optimize);
        // Otherwise the user would only hear of the call.
        planned.map(drop).map_err(|rejection| report_failure(function, location, &rejection.reason)).ok()
    };
    canonical::prepare(copy, analyses, false);
    if can_optimize().is_some() {
        return None;
    }
    let limit = copy.instruction_count() + MAX_GROWTH;
    let mut names = Vec::new();
    fusion::settle(&nest()?.blocks(), analyses);
    for _ in 0..MAX_ROUNDS {
        let round = calls(nest()?.blocks()).filter_map(|call| Some((call, inlinable(call, analyses)?))).collect_vec();
        for (call, callee) in round {
            (inline_settled(call, callee, analyses)? && copy.instruction_count() <= limit)
                .then(|| names.push(format!("`{}`", polly_analysis::names::function(callee, function))))?;
        }
        analyses.invalidate(copy);
    }
    polly_polyhedral::faults::panic_if_asked("inlining");
    canonical::after_inlining(copy, analyses);
    can_optimize()?;
    scratch.commit();
    analyses.invalidate(function);
    let message = format!("inlined {} so that the loop nest can be optimized", names.iter().unique().join(", "));
    function.emit(&Remark { kind: RemarkKind::Passed, pass: "polly-inline", name: "Inlined", location, message });
    Some(())
}
