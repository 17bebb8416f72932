//! Gives a verdict on each loop that the optimizer has passed over, if anyone listens.
//!
//! The optimizer looks only at loops that promise a gain. Whether another is good as it is or held back by something
//! is found out here, by letting LLVM's vectorizer try it on a copy of the function that is then dropped.

use super::planning::catching;
use super::remarks::{Remarks, is_generated};
use polly_analysis::detect::{Search, has_vector_math, scalar_math};
use polly_analysis::graph::flow_order;
use polly_analysis::loop_metadata::{self, Attributes};
use polly_analysis::profile;
use polly_analysis::rejection::{Reason, Rejection};
use polly_analysis::target::is_system_code;
use polly_llvm::{Analyses, Block, Function, Location, Loop};
use polly_polyhedral::{Allowance, Error, Options};

/// For a function that is not looked at.
pub fn decline_all(function: Function, analyses: Analyses, options: &Options, why: Reason) {
    let mut remarks = Remarks::new(function, "polly", options);
    if remarks.hears_reasons() && !is_generated(function) {
        remarks.rejected_all(analyses, &why.into());
        remarks.emit();
    }
}

/// `copy` is in canonical form, and of no use afterwards.
pub(super) fn complete(copy: Function, analyses: Analyses, options: &Options, remarks: &mut Remarks) {
    let search = Search::new(copy, analyses, options, false);
    let mut judge = Judge { analyses, search, remarks, order: flow_order(copy), judged: Vec::new() };
    let outermost = headers(analyses.loops(copy).top_level());
    Allowance::aside(options.function_budget, || outermost.into_iter().for_each(|header| judge.visit(header, None)));
}

/// Each trial invalidates the loops, so they are held by their headers.
fn headers(loops: Vec<Loop>) -> Vec<Block> {
    loops.into_iter().map(Loop::header).collect()
}

struct Judge<'a, 'b> {
    analyses: Analyses,
    search: Search<'a>,
    remarks: &'a mut Remarks<'b>,
    order: Vec<Block>,
    /// Unswitching leaves several copies of one source loop, of which the first speaks for all.
    judged: Vec<Option<Location>>,
}

impl Judge<'_, '_> {
    fn loop_at(&self, header: Block) -> Loop {
        self.analyses.loops(header.function()).loop_of(header).expect("only innermost loops are changed")
    }

    /// `around` is the verdict on the loop around this one.
    fn visit(&mut self, header: Block, around: Option<&Rejection>) {
        let of = self.loop_at(header);
        let (location, inner) = (of.location(), headers(of.sub_loops()));
        // What becomes of a request is told by the pass that carries it out.
        if loop_metadata::is_done(of)
            || self.remarks.is_optimized(location)
            || Attributes::of(of).next_request().is_some()
        {
            return;
        }
        let known = self.remarks.rejection_of(location).cloned();
        let mut verdict = known.clone();
        if !self.judged.contains(&location) {
            self.judged.push(location);
            let found =
                catching(|| Ok(if inner.is_empty() { self.innermost(of, known) } else { self.outer(of, known) }));
            verdict = found.unwrap_or_else(Some);
            let is_said =
                |own: &Rejection| around.is_some_and(|around| own == around || (is_content(around) && is_content(own)));
            self.remarks.place = self.order.iter().position(|&block| block == header).unwrap_or(self.order.len());
            verdict.iter().for_each(|own| self.remarks.judged(location, own, is_said(own)));
        }
        inner.into_iter().for_each(|header| self.visit(header, verdict.as_ref().or(around)));
    }

    fn outer(&self, of: Loop, known: Option<Rejection>) -> Option<Rejection> {
        let is_real = |why: &Rejection| why.reason != Reason::Done;
        let optimized =
            of.nest().into_iter().filter_map(Loop::location).find(|&at| self.remarks.is_optimized(Some(at)));
        if known.as_ref().is_some_and(is_real)
            || of.nest().into_iter().any(|each| Attributes::of(each).next_request().is_some())
        {
            return known;
        }
        let obstacles = self.search.obstacles(of);
        let obstacle = obstacles.iter().find(|why| is_real(why)).cloned();
        let content = optimized.map(|inner| Reason::OptimizedInside(inner.line()).into());
        obstacle.or(content).or(obstacles.into_iter().next()).or(Some(Error::Unprofitable.into()))
    }

    fn innermost(&self, of: Loop, known: Option<Rejection>) -> Option<Rejection> {
        let is_ours = |why: &Rejection| matches!(why.reason.name(), "InternalError" | "OverBudget");
        if known.as_ref().is_some_and(is_ours) {
            return known;
        }
        let (header, known) = (of.header(), known.filter(|why| !is_content(why)));
        if Attributes::of(of).has("isvectorized") {
            return Some(Reason::Vectorizable.into());
        }
        if profile::is_cold(of) {
            return Some(Reason::ColdLoop.into());
        }
        if let Some(obstacle) = self.search.plain_obstacle(of) {
            return known.or(Some(obstacle));
        }
        if is_system_code(header.function()) {
            return known.or(Some(Reason::NoVectors.into()));
        }
        let (scalar_math, has_vector_math) = (scalar_math(of, self.analyses), has_vector_math(of, self.analyses));
        let (_, notes) = self.analyses.vectorize_loop(header);
        let says = |name: &str| notes.iter().any(|note| note.name == name);
        // The trial knows no vector library, and so finds such a loop legal but dear.
        if says("Vectorized") || (has_vector_math && says("VectorizationNotBeneficial")) {
            return scalar_math.or(Some(Reason::Vectorizable.into()));
        }
        // Interleaving has changed the loop, which was legal.
        let is_legal = says("Interleaved") || says("VectorizationNotBeneficial");
        let serial = || self.search.why_serial(self.loop_at(header), &notes);
        known.or_else(|| if is_legal { scalar_math.or(Some(Reason::NoGainFromVectors.into())) } else { Some(serial()) })
    }
}

/// Whether the verdict is that nothing stands in the way, and nothing is to be gained.
fn is_content(verdict: &Rejection) -> bool {
    matches!(verdict.reason.name(), "Unprofitable" | "AlreadyGood")
}
