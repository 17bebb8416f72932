//! `polly-loop-transform`: carries out what loop metadata requests, in any order, until nothing is requested.
//!
//! Each step works on its own scratch copy. One that succeeds is committed, and the followups of its loops are the
//! next requests. One that fails only takes its request off the loop, and gives a warning.

mod distribute;
mod jam;
mod lanes;
mod order;
mod polyhedral;
mod report;
mod step;
mod unroll;
mod vectorize;

use std::collections::{HashSet, VecDeque};

use polly_analysis::loop_metadata::{Attributes, DONE, Transformation, attribute};
use polly_analysis::promise::Promise;
use polly_analysis::rejection::Rejection;
use polly_llvm::{Analyses, Function, Level, Loop, Scratch};
use polly_polyhedral::{Allowance, Options, faults};

use crate::loop_ids::set_attributes;
use crate::{canonical, nests};
use report::Reports;
use step::{Done, Step};

/// The most steps tried for one function.
const MAX_STEPS: usize = 500;
/// The most instructions that they may add to it.
const MAX_GROWTH: usize = 50_000;
/// The most steps in one chain of followups.
const MAX_CHAIN: usize = 32;

fn has_requests(function: Function) -> bool {
    function.blocks().into_iter().any(|block| Attributes::of_latch(block).next_request().is_some())
}

/// Returns whether the function changed.
pub fn run(function: Function, analyses: Analyses, options: &Options, level: Level) -> bool {
    run_after(|| false, function, analyses, options, level)
}

/// Runs `first`, then carries out the requests in `function` and in the functions that `first` split off it.
pub fn run_after(
    first: impl FnOnce() -> bool,
    function: Function,
    analyses: Analyses,
    options: &Options,
    level: Level,
) -> bool {
    if !has_requests(function) {
        return first();
    }
    let mut known: HashSet<Function> = function.module().functions().into_iter().collect();
    let reserved = reserve_fused(function, analyses, level);
    // What the user has asked for must not go short of budget for what they have not.
    let mut changed = Allowance::aside(options.function_budget, first) || reserved;
    let mut worklist =
        Worklist { analyses, options, level, name: function.name(), steps: 0, growth: 0, reports: Reports::default() };
    let mut queue = VecDeque::from([function]);
    while let Some(next) = queue.pop_front() {
        if has_requests(next) {
            worklist.drain(next);
            changed = true;
        }
        queue.extend(function.module().functions().into_iter().filter(|&added| known.insert(added)));
    }
    worklist.reports.emit(function);
    changed
}

/// Keeps heuristics away from the loops that others are to be fused with. Returns whether any loop asks for that.
fn reserve_fused(function: Function, analyses: Analyses, level: Level) -> bool {
    let fuses = |attributes: Attributes| attributes.next_request() == Some(Transformation::Fuse);
    if !function.blocks().into_iter().map(Attributes::of_latch).any(fuses) {
        return false;
    }
    canonical::prepare(function, analyses, !level.in_default_pipeline());
    let loops = analyses.loops(function);
    let partners = |first| polyhedral::run_of(first, function, analyses).split_off(1);
    for of in loops.all().into_iter().flat_map(partners).filter_map(|header| loops.loop_of(header)).flat_map(Loop::nest)
    {
        set_attributes(of, &Attributes::of(of).with([attribute(function.context(), DONE, &[])]));
    }
    true
}

struct Worklist<'a> {
    analyses: Analyses,
    options: &'a Options,
    level: Level,
    name: String,
    steps: usize,
    growth: usize,
    reports: Reports,
}

impl Worklist<'_> {
    fn drain(&mut self, function: Function) {
        let (analyses, has_later_passes) = (self.analyses, self.level.in_default_pipeline());
        canonical::prepare(function, analyses, !has_later_passes);
        self.refuse_endless_chains(function);
        while let Some((of, request)) = order::next(function, analyses, has_later_passes) {
            match self.attempt(of, request) {
                Ok((scratch, done)) => self.commit(scratch, done),
                Err(reason) => self.refuse(of, request, reason),
            }
        }
        // What remains is left to LLVM's later passes. They give no reason when they fail, so try it out.
        let mut left = 0;
        let remaining = |left: usize| {
            let loops = analyses.loops(function).all().into_iter();
            loops.filter_map(|of| Some((of, Attributes::of(of).next_request()?))).nth(left)
        };
        while let Some((of, request)) = remaining(left).filter(|_| self.steps < MAX_STEPS) {
            match self.attempt(of, request) {
                // It took code of our own.
                Ok((scratch, done)) if done.generated.is_some() => self.commit(scratch, done),
                Ok(_) => {
                    self.reports.left_to_llvm(of.location(), request);
                    left += 1;
                }
                Err(reason) => self.refuse(of, request, reason),
            }
        }
        analyses.invalidate(function);
    }

    fn refuse_endless_chains(&mut self, function: Function) {
        for of in self.analyses.loops(function).all() {
            for request in Transformation::ALL {
                if Attributes::of(of).chain_length(request, MAX_CHAIN + 1) > MAX_CHAIN {
                    let reason = format!("its followups refer to themselves or take more than {MAX_CHAIN} steps");
                    self.refuse(of, request, reason);
                }
            }
        }
    }

    fn refuse(&mut self, of: Loop, request: Transformation, reason: String) {
        self.reports.add(of.location(), request, Err(reason));
        set_attributes(of, &Attributes::of(of).without(request));
    }

    /// Carries out one request on a copy of the function.
    fn attempt(&mut self, of: Loop, request: Transformation) -> Result<(Scratch, Done), String> {
        if self.steps == MAX_STEPS {
            return Err(format!("the function has reached the limit of {MAX_STEPS} transformations"));
        }
        self.steps += 1;
        log::debug!("{}: step {} is {request:?}", self.name, self.steps);
        let on_copy = |apply| self.on_copy(of, request, apply);
        // Our own loops only repeat what the model has proved.
        let is_promised = !Promise::of(of).is_empty() && !Attributes::of(of).is_done();
        match request {
            Transformation::Unroll => on_copy(unroll::apply),
            // Lanes leave no loop for a followup.
            Transformation::Vectorize if is_promised && Attributes::of(of).chain_length(request, 1) == 0 => {
                match of.sub_loops().is_empty() {
                    true => on_copy(vectorize::apply).or_else(|reason| on_copy(lanes::apply).map_err(|_| reason)),
                    false => on_copy(lanes::apply),
                }
            }
            Transformation::Parallelize if is_promised => {
                on_copy(Step::through_model).or_else(|reason| on_copy(lanes::on_threads).map_err(|_| reason))
            }
            Transformation::Vectorize => on_copy(vectorize::apply),
            Transformation::Lanes => on_copy(lanes::apply),
            Transformation::Distribute => on_copy(distribute::apply).or_else(|_| on_copy(Step::through_model)),
            Transformation::UnrollAndJam => {
                jam::count(&Attributes::of(of))?;
                on_copy(Step::through_model).or_else(|reason| on_copy(jam::apply).map_err(|_| reason))
            }
            _ => on_copy(Step::through_model),
        }
    }

    fn on_copy<'a>(
        &'a self,
        of: Loop,
        request: Transformation,
        apply: fn(Step<'a>) -> Result<Done, String>,
    ) -> Result<(Scratch, Done), String> {
        let original = of.header().function();
        let scratch = Scratch::new(original, self.analyses).ok_or("the function takes the address of a label")?;
        let step = Step {
            function: scratch.function(),
            header: scratch.copy_of(of.header()),
            analyses: self.analyses,
            options: self.options,
            name: &self.name,
            request,
            attributes: Attributes::of(of),
            location: of.location(),
        };
        let work = || Ok(apply(step).inspect(|_| faults::panic_if_asked("a requested step")));
        // The caller may go on to another method, and drop this one's reason.
        let report = |panic: Rejection| report::internal_error(original, of.location(), &panic.reason);
        let done = nests::catching(work).map_err(report)??;
        if self.growth + growth(&scratch) > MAX_GROWTH {
            return Err(format!("the function would grow by more than the limit of {MAX_GROWTH} instructions"));
        }
        scratch.function().verify().map_err(|why| format!("internal error: invalid code was generated: {why}"))?;
        Ok((scratch, done))
    }

    fn commit(&mut self, scratch: Scratch, done: Done) {
        let function = scratch.original();
        self.growth += growth(&scratch);
        scratch.commit();
        for (location, request, outcome) in done.outcomes {
            self.reports.add(location, request, outcome);
        }
        match done.generated {
            Some(generated) => nests::finish(function, self.analyses, &[generated]),
            None if has_requests(function) => canonical::clean_up(function, self.analyses),
            None => {}
        }
        canonical::prepare(function, self.analyses, false);
    }
}

fn growth(scratch: &Scratch) -> usize {
    scratch.function().instruction_count().saturating_sub(scratch.original().instruction_count())
}
