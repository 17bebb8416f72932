//! Finds the regions that are worth a model: the largest first, and their parts where those fail.
//!
//! The tests here use only LLVM's own analyses, so that a function without a promising nest costs next to nothing.

mod callees;
mod serial;
mod signs;

pub use serial::{has_vector_math, scalar_math};
pub use signs::{are_all_blocked, has_candidates};

use crate::graph::flow_order;
use crate::loop_metadata::{self, Attributes, Mode, Transformation};
use crate::model::{self, MAX_STATEMENTS, Model, Role, role};
use crate::region::{self, Region};
use crate::rejection::{Reason, Rejection};
use crate::steps::walks_in_order;
use crate::target::{is_system_code, target};
use itertools::Itertools;
use polly_llvm::{Analyses, Block, Function, Location, Loop, Note, RemarkKind};
use polly_polyhedral::{Error, Fusion, Options};
use signs::{depth, is_block_copy, is_optional, is_promising, reads_alike, share_data};

/// The most levels of loops in a region.
pub const MAX_DEPTH: usize = 8;
/// The most blocks in a region.
pub const MAX_BLOCKS: usize = 200;
const MAX_RUN: usize = 12;

/// One or more sibling loops, in order, by their headers.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// At least one.
    pub headers: Vec<Block>,
    /// Of the first loop.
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

impl<'a> Search<'a> {
    /// Starts with the outermost loops. With `every_loop`, also those that promise nothing.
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

    /// The candidate with the most to gain, so that the budget runs out for those with the least. Each level of loops
    /// multiplies the work, and the reuse that a new order can find.
    pub fn most_promising(&mut self) -> Option<Candidate> {
        let levels = |candidate: &&Candidate| self.loops(candidate).into_iter().map(depth).max();
        self.waiting.iter().position_max_by_key(levels).map(|at| self.waiting.remove(at))
    }

    /// Whether a candidate with nested loops is waiting.
    pub fn has_nests(&self) -> bool {
        self.waiting.iter().flat_map(|candidate| self.loops(candidate)).any(|each| depth(each) > 1)
    }

    /// The first candidate in the order of the code.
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
                    && (self.every_loop || !is_system_code(self.function))
                    && self.between(last, next).is_some_and(|blocks| {
                        let mut between = blocks.into_iter().flat_map(Block::instructions);
                        between.all(|inst| role(inst, self.analyses).is_ok() && !model::ends_large_array(inst))
                    })
                    && run.iter().any(|&earlier| {
                        self.options.fusion() == Some(Fusion::Max)
                            || share_data(earlier, next)
                            || reads_alike(earlier, next)
                    })
                    && [last, next].into_iter().all(|each| self.obstacles(each).is_empty())
                    && !is_optional(run[0], next, self.analyses.dominators(self.function))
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
    pub fn obstacles(&self, nest: Loop) -> Vec<Rejection> {
        let requested = nest.nest().into_iter().filter(|&each| !self.follows_requests && is_spoken_for(each));
        let mut found =
            requested.map(|each| Rejection { reason: why_spoken_for(each), location: each.location() }).collect_vec();
        let is_heard = self.function.remarks_enabled(RemarkKind::Missed, "polly");
        let (blocks, mut stores) = (region::working_blocks(nest), 0);
        for inst in blocks.iter().flat_map(|block| block.instructions()) {
            match role(inst, self.analyses) {
                Ok(role) => stores += usize::from(!matches!(role, Role::Ignored | Role::Load | Role::Pure)),
                Err(reason) if is_heard => found.push(callees::look_inside(reason, inst, self.analyses).at(inst)),
                Err(reason) => found.push(reason.at(inst)),
            }
        }
        if region::is_in_funclet(nest.header(), self.analyses.dominators(self.function)) {
            found.push(Reason::Funclet.into());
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

    /// What keeps an innermost loop from any change, whatever its size.
    pub fn plain_obstacle(&self, of: Loop) -> Option<Rejection> {
        let is_forbidden = Attributes::of(of).mode(Transformation::Vectorize) != Mode::Unspecified;
        let obstacle = self.obstacles(of).into_iter().find(|why| !matches!(why.reason, Reason::Limit { .. }));
        obstacle.or_else(|| self.region(&[of]).err()).or(is_forbidden.then(|| Reason::Requested.into()))
    }

    /// Why an innermost loop runs one iteration at a time, given the `notes` in which LLVM's vectorizer refuses it.
    pub fn why_serial(&self, of: Loop, notes: &[Note]) -> Rejection {
        let screened = self.region(&[of]).and_then(|region| model::screen(&region, self.analyses, self.options));
        // A loop around a `memcpy` is a nest whose inner loop is as fast as it gets.
        let copies = of.instructions().any(is_block_copy).then(|| Error::Unprofitable.into());
        screened.err().or(copies).unwrap_or_else(|| serial::explain(of, notes, self.analyses))
    }

    /// Whether the candidate is one of the tiles that the author has made.
    pub fn is_tile(&self, candidate: &Candidate) -> bool {
        self.loops(candidate).into_iter().all(signs::is_in_tile)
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
        // System code has no vectors or buffers, and so nothing else to gain.
        let is_in_order =
            |&nest: &Loop| walks_in_order(nest, target(self.function, self.analyses, self.options).line_bytes);
        if !self.every_loop && is_system_code(self.function) && run.iter().all(is_in_order) {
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
