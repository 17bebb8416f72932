//! Finds the regions that are worth a model: the largest first, and their parts where those fail.
//!
//! The tests here use only LLVM's own analyses, so that a function without a promising nest costs next to nothing.

use crate::graph::flow_order;
use crate::loop_metadata::{self, Attributes};
use crate::model::{self, MAX_STATEMENTS, Model, Role, has_blocking_check, role};
use crate::region::{self, Region};
use crate::rejection::{Reason, Rejection};
use crate::steps::walks_in_order;
use crate::target::{is_kernel_code, target};
use itertools::Itertools;
use polly_llvm::{Analyses, Block, Function, Inst, Location, Loop, Opcode, TypeKind, Value};
use polly_polyhedral::{Error, Fusion, Options};

pub const MAX_DEPTH: usize = 8;
pub const MAX_BLOCKS: usize = 200;
const MAX_RUN: usize = 12;

/// One or more sibling loops, in order, by their headers.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub headers: Vec<Block>,
    pub location: Option<Location>,
}

impl Candidate {
    /// Where each of its loops starts.
    pub fn locations(&self, analyses: Analyses) -> Vec<Option<Location>> {
        self.headers.iter().map(|&header| analyses.loops(header.function()).loop_of(header)?.location()).collect()
    }
}

/// Hands out a function's candidates. It holds only blocks, so the function may change between two of them.
pub struct Search<'a> {
    function: Function,
    analyses: Analyses,
    options: &'a Options,
    /// Single loops with nothing to hoist are candidates too.
    every_loop: bool,
    /// The model is for carrying out requests, so these are no obstacle.
    follows_requests: bool,
    /// The next one is last.
    waiting: Vec<Candidate>,
}

fn depth(of: Loop) -> usize {
    1 + of.sub_loops().into_iter().map(depth).max().unwrap_or(0)
}

/// Whether the loop loads an integer or a pointer from a fixed place: a sign of a bound that LLVM could not hoist.
fn reloads(of: Loop) -> bool {
    let is_fixed = |value: Value| value.as_inst().is_none_or(|inst| !of.contains(inst.block()));
    let is_index = |load: &Inst| matches!(load.ty().kind(), TypeKind::Int(32 | 64) | TypeKind::Pointer { .. });
    of.instructions()
        .filter(|inst| inst.opcode() == Opcode::Load)
        .filter(is_index)
        .any(|load| is_fixed(load.operand(0)))
}

/// Whether heuristics must keep away: the loop is done, or the user has said what is to happen to it.
fn is_spoken_for(of: Loop) -> bool {
    let attributes = Attributes::of(of);
    let mut around = std::iter::successors(of.parent(), |outer| outer.parent());
    attributes.is_done()
        || !attributes.are_hints(of.sub_loops().is_empty())
        || around.any(|outer| Attributes::of(outer).next_request().is_some())
}

fn why_spoken_for(of: Loop) -> Reason {
    match Attributes::of(of) {
        attributes if attributes.is_done() => Reason::Done,
        attributes if attributes.has("isvectorized") => Reason::Vectorized,
        _ => Reason::Requested,
    }
}

fn is_promising(of: Loop, options: &Options) -> bool {
    let is_block_copy = |inst: Inst| inst.intrinsic_name().is_some_and(|name| name.starts_with("llvm.mem"));
    // A single loop gains only by becoming a vector loop.
    let has_vectors = || !is_kernel_code(of.header().function());
    depth(of) > 1
        || (has_vectors() && (reloads(of) || has_blocking_check(of) || of.instructions().any(is_block_copy)))
        || of.instructions().count() as u64 >= options.lone_loop_size
}

/// Whether the function has anything that [`Search`] could take up, once its loops are in canonical form.
pub fn has_candidates(function: Function, analyses: Analyses, options: &Options, every_loop: bool) -> bool {
    let nests =
        analyses.loops(function).top_level().into_iter().filter(|&nest| !loop_metadata::is_done(nest)).collect_vec();
    (every_loop && !nests.is_empty())
        || nests.iter().any(|&nest| is_promising(nest, options))
        || (!is_kernel_code(function) && nests.iter().tuple_windows().any(|(&a, &b)| share_data(a, b)))
}

/// Whether each candidate among `siblings` and inside them has a call or an access that rules it out. This needs no
/// canonical form, and so spares most functions of ordinary programs a copy.
pub fn are_all_blocked(siblings: &[Loop], analyses: Analyses, options: &Options) -> bool {
    let is_blocked = |of: &Loop| {
        let mut instructions = region::working_blocks(*of).into_iter().flat_map(Block::instructions);
        // The canonical form may make two loops of one with several latches.
        of.latches().len() == 1 && instructions.any(|inst| role(inst, analyses).is_err())
    };
    let (blocked, open): (Vec<Loop>, Vec<Loop>) = siblings.iter().copied().partition(is_blocked);
    let users = open.iter().flat_map(|&each| objects(each, false)).counts();
    let may_join_run = |of: Loop| objects(of, true).iter().any(|object| users[object] > 1);
    !open.iter().any(|&each| each.latches().len() > 1 || is_promising(each, options) || may_join_run(each))
        && blocked.iter().all(|each| are_all_blocked(&each.sub_loops(), analyses, options))
}

/// The objects that the loop accesses, or only those that it stores to.
fn objects(of: Loop, only_stored: bool) -> Vec<Value> {
    let accesses = of.instructions().filter(|inst| !only_stored || inst.opcode() == Opcode::Store);
    // Pointers that are loaded in each loop anew are told apart by where they come from.
    let origin = |pointer: Value| {
        let object = pointer.underlying_object();
        object.as_inst().and_then(Inst::pointer_operand).map_or(object, Value::underlying_object)
    };
    accesses.filter_map(Inst::pointer_operand).map(origin).unique().collect()
}

/// Whether either loop stores to something that the other accesses.
fn share_data(first: Loop, second: Loop) -> bool {
    [(first, second), (second, first)].into_iter().any(|(writer, other)| {
        let accessed = objects(other, false);
        objects(writer, true).iter().any(|object| accessed.contains(object))
    })
}

impl<'a> Search<'a> {
    pub fn new(function: Function, analyses: Analyses, options: &'a Options, every_loop: bool) -> Self {
        let mut search =
            Search { function, analyses, options, every_loop, follows_requests: false, waiting: Vec::new() };
        search.offer(analyses.loops(function).top_level());
        search
    }

    /// A search that offers nothing, and only builds the models that requests need.
    pub fn for_requests(function: Function, analyses: Analyses, options: &'a Options) -> Self {
        Search { function, analyses, options, every_loop: true, follows_requests: true, waiting: Vec::new() }
    }

    pub fn next_candidate(&mut self) -> Option<Candidate> {
        self.waiting.pop()
    }

    /// Goes on with the parts of a candidate that came to nothing: its loops one by one, or the loops inside it.
    pub fn split(&mut self, candidate: &Candidate) {
        match self.loops(candidate)[..] {
            [only] => self.offer(only.sub_loops()),
            ref run => self.queue(run.iter().map(|&each| vec![each]).collect()),
        }
    }

    fn loops(&self, candidate: &Candidate) -> Vec<Loop> {
        let loops = self.analyses.loops(self.function);
        candidate.headers.iter().filter_map(|&header| loops.loop_of(header)).collect()
    }

    fn queue(&mut self, runs: Vec<Vec<Loop>>) {
        let worthwhile =
            runs.into_iter().rev().filter(|run| self.every_loop || run.len() > 1 || is_promising(run[0], self.options));
        let candidate = |run: Vec<Loop>| Candidate {
            headers: run.iter().map(|each| each.header()).collect(),
            location: run[0].location(),
        };
        self.waiting.extend(worthwhile.map(candidate).collect_vec());
    }

    /// Groups siblings into runs that follow one another and work on the same data.
    fn offer(&mut self, siblings: Vec<Loop>) {
        let order: std::collections::HashMap<Block, usize> = flow_order(self.function).into_iter().zip(0..).collect();
        let fresh = siblings.into_iter().filter(|&sibling| !loop_metadata::is_done(sibling));
        let mut runs: Vec<Vec<Loop>> = Vec::new();
        for next in fresh.sorted_by_key(|sibling| order.get(&sibling.header()).copied()) {
            let follows = |run: &[Loop]| {
                let last = run[run.len() - 1];
                run.len() < MAX_RUN
                    && (self.every_loop || !is_kernel_code(self.function))
                    && self.between(last, next).is_some_and(|blocks| {
                        let mut between = blocks.into_iter().flat_map(Block::instructions);
                        between.all(|inst| role(inst, self.analyses).is_ok())
                    })
                    && run.iter().any(|&earlier| {
                        self.options.fusion() == Some(Fusion::Max)
                            || share_data(earlier, next)
                            || reads_alike(earlier, next)
                    })
                    && [last, next].into_iter().all(|each| self.obstacles(each).is_empty())
            };
            match runs.last_mut() {
                Some(run) if follows(run) => run.push(next),
                _ => runs.push(vec![next]),
            }
        }
        polly_polyhedral::faults::panic_if_asked("detection");
        self.queue(runs);
    }

    fn between(&self, first: Loop, second: Loop) -> Option<Vec<Block>> {
        let dominators = self.analyses.dominators(self.function);
        region::blocks_between(first, second, self.analyses.loops(self.function), |a, b| dominators.dominates(a, b))
    }

    /// What rules a nest out at a glance.
    fn obstacles(&self, nest: Loop) -> Vec<Rejection> {
        let requested = nest.nest().into_iter().filter(|&each| !self.follows_requests && is_spoken_for(each));
        let mut found =
            requested.map(|each| Rejection { reason: why_spoken_for(each), location: each.location() }).collect_vec();
        let (blocks, mut stores) = (region::working_blocks(nest), 0);
        for inst in blocks.iter().flat_map(|block| block.instructions()) {
            match role(inst, self.analyses) {
                Ok(role) => stores += usize::from(!matches!(role, Role::Ignored | Role::Load | Role::Pure)),
                Err(reason) => found.push(reason.at(inst)),
            }
        }
        let sizes = [
            ("levels of loops", depth(nest), MAX_DEPTH),
            ("blocks", blocks.len(), MAX_BLOCKS),
            ("statements", stores, MAX_STATEMENTS),
        ];
        let exceeded = sizes.into_iter().filter(|(_, size, limit)| size > limit);
        found.extend(exceeded.map(|(what, _, limit)| Reason::Limit { what, limit }.into()));
        found
    }

    /// Whether some loop in or around the candidate asks for a transformation, which then speaks for it.
    pub fn has_request(&self, candidate: &Candidate) -> bool {
        let related =
            |nest: Loop| nest.nest().into_iter().chain(std::iter::successors(nest.parent(), |outer| outer.parent()));
        self.loops(candidate).into_iter().flat_map(related).any(|each| Attributes::of(each).next_request().is_some())
    }

    /// The model, or the first reason why there is none.
    pub fn model(&self, candidate: &Candidate) -> Result<Model, Rejection> {
        let run = self.loops(candidate);
        run.iter().flat_map(|&nest| self.obstacles(nest)).next().map_or(Ok(()), Err)?;
        // Kernel code has no vectors or buffers, and so nothing else to gain.
        let is_in_order =
            |&nest: &Loop| walks_in_order(nest, target(self.function, self.analyses, self.options).line_bytes);
        if !self.every_loop && is_kernel_code(self.function) && run.iter().all(is_in_order) {
            return Err(Error::Unprofitable.into());
        }
        model::build(&self.region(&run)?, self.analyses, self.options)
    }

    /// `first`, and with `-polly-detect-keep-going` the other reasons. These can cost far more to find.
    pub fn reasons(&self, candidate: &Candidate, first: Rejection) -> Vec<Rejection> {
        let mut all = vec![first];
        if self.options.keep_going && !matches!(all[0].reason, Reason::Stopped(_)) {
            let run = self.loops(candidate);
            let obstacles = run.iter().flat_map(|&nest| self.obstacles(nest)).collect_vec();
            let is_too_large = obstacles.iter().any(|obstacle| matches!(obstacle.reason, Reason::Limit { .. }));
            let region = self.region(&run).ok().filter(|_| !is_too_large);
            let further = region.map(|region| model::objections(&region, self.analyses, self.options));
            for rejection in obstacles.into_iter().chain(further.into_iter().flatten()) {
                if !all.contains(&rejection) {
                    all.push(rejection);
                }
            }
        }
        all
    }

    fn region(&self, run: &[Loop]) -> Result<Region, Rejection> {
        let between: Option<Vec<_>> =
            run.iter().tuple_windows().map(|(&first, &second)| self.between(first, second)).collect();
        Region::new(run, &between.ok_or(Reason::Unrelated)?.concat(), self.analyses.loops(self.function))
    }
}

/// Two nests that read one matrix can share its trip through the cache.
fn reads_alike(first: Loop, second: Loop) -> bool {
    depth(first) > 1
        && depth(second) > 1
        && objects(first, false).iter().any(|object| objects(second, false).contains(object))
}
