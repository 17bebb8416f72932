//! Runs in lanes the loops for which a model has nothing better.

use super::remarks::Remarks;
use crate::codegen::{Generated, Setting};
use itertools::Itertools;
use polly_analysis::detect::Candidate;
use polly_analysis::graph::flow_order;
use polly_analysis::lanes::{Plan, select};
use polly_llvm::{Analyses, Scratch};
use polly_polyhedral::options::Lanes;
use polly_polyhedral::{Optimized, Options};

/// The two estimates are made in different ways, and only that of a model knows of the caches.
const MARGIN: f64 = 1.25;

/// Whether lanes promise clearly more for a whole candidate, or for a loop around it, than `optimized` does.
pub(super) fn prefers_lanes(
    candidate: &Candidate,
    optimized: &Optimized,
    analyses: Analyses,
    options: &Options,
) -> bool {
    // What the user has asked for is no estimate.
    let is_directed = options.process_unprofitable
        || options.threading.is_wanted()
        || options.fusion().is_some()
        || !options.uses_lanes();
    if is_directed && options.lanes != Lanes::Always {
        return false;
    }
    let loops = analyses.loops(candidate.headers[0].function());
    let nests = candidate.headers.iter().filter_map(|&header| loops.loop_of(header)).collect_vec();
    let outermost = nests.iter().filter_map(|&nest| std::iter::successors(Some(nest), |inner| inner.parent()).last());
    let plans = select(&outermost.unique().collect_vec(), analyses, options).plans;
    if options.lanes == Lanes::Always {
        let is_shared = |plan: &Plan| {
            nests.iter().any(|nest| plan.layout.nest.body.blocks.keys().any(|&block| nest.contains(block)))
        };
        return plans.iter().any(is_shared);
    }
    let gain = |header| {
        let own = plans.iter().find(|plan| plan.layout.nest.body.blocks.contains_key(&header));
        own.map_or(1.0, |plan: &Plan| plan.gain)
    };
    // The deepest loops take the time.
    let all = nests.iter().flat_map(|nest| nest.nest()).max_set_by_key(|each| each.depth());
    let gain = all.len() as f64 / all.iter().map(|each| 1.0 / gain(each.header())).sum::<f64>();
    log::debug!("expected gains: {:.2} from the model, {gain:.2} from lanes", optimized.gain);
    gain > MARGIN * optimized.gain.max(1.0)
}

pub(super) fn widen_all(
    scratch: &Scratch,
    analyses: Analyses,
    options: &Options,
    remarks: &mut Remarks,
) -> Vec<Generated> {
    let (function, name) = (scratch.function(), scratch.original().name());
    let (selection, order) = (select(&analyses.loops(function).top_level(), analyses, options), flow_order(function));
    remarks.place = order.len();
    selection.refusals.iter().for_each(|(nest, refusal)| remarks.not_widened(*nest, refusal));
    let generate = |plan: &Plan| {
        let cycles = &plan.layout.nest.body.cycles;
        remarks.place = order.iter().position(|block| *block == cycles[0].header).unwrap_or(order.len());
        remarks.widened(&cycles.iter().map(|cycle| cycle.location).collect_vec(), &crate::lanes::summary(plan));
        crate::lanes::generate(plan, Setting { options, name: &name, labels: &[], stays_in_place: false })
    };
    let generated = selection.plans.iter().map(generate).collect_vec();
    if !generated.is_empty() {
        function.remove_unreachable_blocks();
        analyses.invalidate(function);
    }
    generated
}
