//! Runs in lanes the loops for which a model has nothing better.

use super::remarks::Remarks;
use crate::codegen::{Generated, Setting, tracer};
use crate::lanes::with_block_moves_as_loops;
use crate::{specialize, straighten};
use itertools::Itertools;
use polly_analysis::detect::Candidate;
use polly_analysis::graph::flow_order;
use polly_analysis::lanes::{Plan, ShortRows, Wave, select, shared};
use polly_llvm::{Analyses, Block, Builder, Inst, Loop, Scratch};
use polly_polyhedral::options::Lanes;
use polly_polyhedral::{Allowance, Optimized, Options};

/// The two estimates are made in different ways, and only that of a model knows of the caches.
const MARGIN: f64 = 1.25;
/// A wavefront in registers has none of the stores and loads between its rows that a jammed one does.
const WAVE_MARGIN: f64 = 0.75;
/// The loops of one function that get versions for short rows.
const MAX_SPECIALIZED: usize = 4;
/// Lanes use no isl, and pay for LLVM's work on their instructions.
const BUDGET_PER_INSTRUCTION: u64 = 60;
/// They have what models have left of the function's budget, and at least this part of it.
const LEAST_SHARE: u64 = 8;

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
    if options.lanes == Lanes::Always {
        let (nests, plans) = plans_around(candidate, analyses, options);
        return plans
            .iter()
            .flat_map(|plan| plan.layout.nest.body.blocks.keys())
            .any(|&block| nests.iter().any(|nest| nest.contains(block)));
    }
    let gain = gain_in_lanes(candidate, analyses, options);
    log::debug!("expected gains: {:.2} from the model, {gain:.2} from lanes", optimized.gain);
    gain > optimized.gain.max(1.0)
}

/// The loops of `candidate`, and the plans for all that lies in the outermost loop around them.
fn plans_around(candidate: &Candidate, analyses: Analyses, options: &Options) -> (Vec<Loop>, Vec<Plan>) {
    let loops = analyses.loops(candidate.headers[0].function());
    let nests = candidate.headers.iter().filter_map(|&header| loops.loop_of(header)).collect_vec();
    let outermost = nests.iter().filter_map(|&nest| std::iter::successors(Some(nest), |inner| inner.parent()).last());
    let plans = select(&outermost.unique().collect_vec(), analyses, options).plans;
    (nests, plans)
}

/// What lanes promise for `candidate`, on the scale of a model's estimate.
pub(super) fn gain_in_lanes(candidate: &Candidate, analyses: Analyses, options: &Options) -> f64 {
    let (nests, plans) = plans_around(candidate, analyses, options);
    let gain = |header| {
        let own = plans.iter().find(|plan| plan.layout.nest.body.blocks.contains_key(&header));
        own.map_or(1.0, |plan: &Plan| {
            plan.gain / if plan.layout.wave.as_ref().is_some_and(Wave::looks_sideways) { WAVE_MARGIN } else { MARGIN }
        })
    };
    // The deepest loops take the time.
    let all = nests.iter().flat_map(|nest| nest.nest()).max_set_by_key(|each| each.depth());
    all.len() as f64 / all.iter().map(|each| 1.0 / gain(each.header())).sum::<f64>()
}

/// Whether LLVM's own vectorizer does well enough for an innermost loop. Only a trial on a copy can tell.
fn is_left_to_llvm(plan: &Plan, analyses: Analyses) -> bool {
    let (layout, header) = (&plan.layout, plan.layout.nest.body.cycles[0].header);
    // Its tests for overlap cover the whole loop, and fail where ours must be made for each group. It takes an unknown
    // stride to be one byte.
    if layout.nest.body.cycles.len() > 1 || !layout.tests.each_group.is_empty() || layout.nest.has_unit_strides {
        return false;
    }
    let Some(trial) = Scratch::new(header.function(), analyses) else { return false };
    let gathers = || {
        let is_gather = |inst: &Inst| {
            inst.intrinsic_name().is_some_and(|name| matches!(&*name, "llvm.masked.gather" | "llvm.masked.scatter"))
        };
        trial.function().blocks().into_iter().flat_map(Block::instructions).filter(is_gather).count()
    };
    let (before, (_, notes)) = (gathers(), analyses.vectorize_loop(trial.copy_of(header)));
    // Gathers at a fixed stride are slow on many processors, and never faster than transposing.
    notes.iter().any(|note| note.name == "Vectorized") && (gathers() == before || !layout.avoids_gathers())
}

/// Shares among threads the loops that will run in lanes, or loops around them, unless they have
/// one of the blocks that models have `taken`.
pub(super) fn share_all(
    scratch: &Scratch,
    analyses: Analyses,
    options: &Options,
    taken: &[Block],
    remarks: &mut Remarks,
) -> Vec<Generated> {
    let (function, name) = (scratch.function(), scratch.original().name());
    let mut taken = taken.to_vec();
    let share = |in_lanes: Plan| {
        let own = analyses.loops(function).loop_of(in_lanes.layout.nest.body.cycles[0].header);
        let around = std::iter::successors(own, |inner| inner.parent());
        let open = around.take_while(|of| !taken.iter().any(|&block| of.contains(block))).collect_vec();
        let (header, plan) =
            open.into_iter().rev().find_map(|of| Some((of.header(), shared(&in_lanes, of, analyses, options)?)))?;
        (!is_left_to_llvm(&in_lanes, analyses)).then_some(())?;
        let of = analyses.loops(function).loop_of(header)?;
        taken.extend(of.blocks());
        remarks.changed("Threads", &[of.location()], "runs its iterations on threads");
        let setting = Setting { options, name: &name, labels: &[], stays_in_place: false, least_team: None };
        let generated = crate::lanes::share(&plan, of, setting);
        analyses.invalidate(function);
        Some(generated)
    };
    select(&analyses.loops(function).top_level(), analyses, options).plans.into_iter().filter_map(share).collect()
}

/// Straightens what models and lanes have left, and tries lanes on the new loops.
pub(super) fn straighten_all(
    scratch: &Scratch,
    analyses: Analyses,
    options: &Options,
    remarks: &mut Remarks,
) -> Vec<Generated> {
    let (function, event) = (scratch.function(), format!("straightened {}", scratch.original().name()));
    let trace = |builder: &Builder| _ = options.trace.then(|| builder.call(tracer(function, &event), &[]));
    let done = straighten::run(function, analyses, options, &trace);
    if done.is_empty() {
        return Vec::new();
    }
    done.iter().for_each(|each| remarks.changed(each.remark, &[each.location], &each.summary));
    let in_lanes = widen(scratch, analyses, options, (&[], &[]), remarks);
    in_lanes.into_iter().chain([Generated { calls_library: options.trace, ..Generated::in_place() }]).collect()
}

/// `short_rows` were found before any loop was changed. Their versions go in front of the source's loops. The loops
/// with the headers `bent` are to be straightened, unless they run in the lanes of a loop around them.
pub(super) fn widen_all(
    scratch: &Scratch,
    analyses: Analyses,
    options: &Options,
    (short_rows, bent): (&[ShortRows], &[Block]),
    remarks: &mut Remarks,
) -> Vec<Generated> {
    let function = scratch.function();
    let round = |remarks: &mut Remarks| {
        let generated = with_block_moves_as_loops(function, analyses, || {
            widen(scratch, analyses, options, (short_rows, bent), remarks)
        });
        if !generated.is_empty() {
            analyses.invalidate(function);
        }
        generated
    };
    let mut generated = round(remarks);
    let event = format!("specialized {}", scratch.original().name());
    let trace = |builder: &Builder| _ = options.trace.then(|| builder.call(tracer(function, &event), &[]));
    let versions = specialize::run(function, analyses, &short_rows[..short_rows.len().min(MAX_SPECIALIZED)], &trace);
    if !versions.is_empty() {
        let in_lanes = round(remarks);
        let dominators = analyses.dominators(function);
        for each in &versions {
            remarks.specialized(each.location, &each.lengths);
            // In a function of their own, they take no registers from the source's loops.
            let is_own = |block: &Block| {
                *block == each.entry || dominators.is_reachable(*block) && dominators.dominates(each.entry, *block)
            };
            let movable =
                [each.entry].into_iter().chain(function.blocks().into_iter().filter(is_own)).unique().collect_vec();
            let calls_library = options.trace || in_lanes.iter().any(|nest| nest.calls_library);
            let movable = if in_lanes.iter().all(|nest| nest.movable.is_empty()) { movable } else { Vec::new() };
            generated.push(Generated {
                calls_library,
                movable,
                attributes: vec!["noinline".into()],
                has_final_addresses: true,
                ..Generated::default()
            });
        }
        generated.extend(in_lanes);
    }
    generated
}

fn widen(
    scratch: &Scratch,
    analyses: Analyses,
    options: &Options,
    (short_rows, bent): (&[ShortRows], &[Block]),
    remarks: &mut Remarks,
) -> Vec<Generated> {
    let (function, name) = (scratch.function(), scratch.original().name());
    let (mut selection, order) =
        (select(&analyses.loops(function).top_level(), analyses, options), flow_order(function));
    let is_left =
        |plan: &Plan| bent.contains(&plan.layout.nest.body.cycles[0].header) || is_left_to_llvm(plan, analyses);
    selection.plans.retain(|plan| options.lanes == Lanes::Always || !is_left(plan));
    for plan in selection.plans.iter_mut().filter(|_| options.lanes != Lanes::Always) {
        let header = plan.layout.nest.body.cycles[0].header;
        let longest = short_rows
            .iter()
            .take(MAX_SPECIALIZED)
            .filter(|rows| rows.header == header)
            .flat_map(|rows| &rows.values)
            .max();
        longest.into_iter().for_each(|&length| plan.leave_out_rows(length));
    }
    remarks.place = order.len();
    let left = options.function_budget.saturating_sub(Allowance::used()).max(options.function_budget / LEAST_SHARE);
    let mut room = Some(left / BUDGET_PER_INSTRUCTION).filter(|_| options.function_budget > 0);
    selection.plans.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    selection.plans.retain(|plan| {
        let fits = room.is_none_or(|room| room >= plan.size as u64);
        match fits {
            true => room = room.map(|room| room - plan.size as u64),
            false => remarks.out_of_budget(vec![plan.layout.nest.body.cycles[0].location]),
        }
        fits
    });
    selection.refusals.iter().for_each(|(nest, refusal)| remarks.not_widened(*nest, refusal));
    let generate = |plan: &Plan| {
        let cycles = &plan.layout.nest.body.cycles;
        remarks.place = order.iter().position(|block| *block == cycles[0].header).unwrap_or(order.len());
        remarks.changed(
            "Lanes",
            &cycles.iter().map(|cycle| cycle.location).collect_vec(),
            &crate::lanes::summary(plan),
        );
        crate::lanes::generate(
            plan,
            Setting { options, name: &name, labels: &[], stays_in_place: false, least_team: None },
        )
    };
    selection.plans.iter().map(generate).collect()
}
