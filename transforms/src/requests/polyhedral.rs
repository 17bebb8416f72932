//! Carries out the requests that need our dependences, on the model of the loop that makes them.
//!
//! A chain of such requests works on one schedule and gives one new nest behind one guard. Its loops get the
//! attributes that are left, which may ask for more. The original loops remain as the fallback, without the
//! requests. Every step is legal because the checker has passed it.

use crate::codegen::{self, Generated, Setting};
use crate::loop_ids::set_attributes;
use itertools::Itertools;
use polly_analysis::detect::{Candidate, Search};
use polly_analysis::loop_metadata::{Attributes, DEFAULT_JAM_COUNT, Mode, Transformation, attribute};
use polly_analysis::model::Model;
use polly_analysis::{region, target};
use polly_llvm::{Analyses, Block, Context, Function, Location, Loop};
use polly_polyhedral::check::{self, Proved, Violation};
use polly_polyhedral::model::{Scop, Slot, StmtId};
use polly_polyhedral::schedule::{Carries, Tree};
use polly_polyhedral::search::directed::{Applied, BlockRequest, Directed, Outcome, Refusal, Step};
use polly_polyhedral::{Options, phase, rewrite};

/// Limits on the steps for one nest, and on the loops that one chain fuses.
const MAX_STEPS: usize = 16;
const MAX_FUSED: usize = 8;
const MAX_OPERAND: i64 = 1 << 20;

pub(super) struct Report {
    pub outcomes: Vec<(Option<Location>, Transformation, Result<String, String>)>,
    pub generated: Generated,
}

/// The step that `attributes` ask for next, unless that is nothing or one of LLVM's.
fn next_step(attributes: &Attributes) -> Option<(Transformation, Result<Step, String>)> {
    let transformation = attributes.next_request()?;
    let numbers = |name: &str, least: i64| {
        let is_valid =
            |values: &Vec<i64>| !values.is_empty() && values.iter().all(|value| (least..=MAX_OPERAND).contains(value));
        attributes
            .integers(name)
            .filter(is_valid)
            .ok_or(format!("llvm.loop.{name} needs integers from {least} to {MAX_OPERAND}"))
    };
    let step = match transformation {
        Transformation::Fuse => Ok(Step::Fuse),
        Transformation::Reverse => Ok(Step::Reverse),
        Transformation::Parallelize => Ok(Step::Parallelize),
        Transformation::Distribute => Ok(Step::Distribute),
        Transformation::Tile => numbers("tile.sizes", 1).map(Step::Tile),
        Transformation::Skew => numbers("skew.factor", -MAX_OPERAND).map(|factors| Step::Skew(factors[0])),
        Transformation::Interchange => numbers("interchange.order", 1).and_then(|order| {
            let is_permutation = order.iter().copied().sorted().eq(1..=order.len() as i64);
            let step =
                is_permutation.then(|| Step::Interchange(order.iter().map(|&depth| depth as usize - 1).collect()));
            step.ok_or("llvm.loop.interchange.order must list each depth from 1 up once".into())
        }),
        Transformation::UnrollAndJam => {
            // An innermost loop has nothing to jam.
            let inner = attributes.followup_only(transformation, "inner");
            let names_next = inner.is_some_and(|inner| inner.mode(transformation) == Mode::Forced);
            let counts = attributes.has("unroll_and_jam.count").then(|| numbers("unroll_and_jam.count", 2)).transpose();
            counts.map(|counts| Step::Jam { factor: counts.map_or(DEFAULT_JAM_COUNT.into(), |all| all[0]), names_next })
        }
        Transformation::Block => block_request(attributes).map(Step::Block),
        Transformation::Lanes | Transformation::Vectorize | Transformation::Unroll => return None,
    };
    Some((transformation, step))
}

fn block_request(attributes: &Attributes) -> Result<BlockRequest, String> {
    fn sizes<const N: usize>(attributes: &Attributes, name: &str) -> Result<Option<[i64; N]>, String> {
        let given = if attributes.has(name) { attributes.integers(name) } else { Some(Vec::new()) };
        let valid =
            given.filter(|all| [0, N].contains(&all.len()) && all.iter().all(|size| (1..=MAX_OPERAND).contains(size)));
        Ok(valid
            .ok_or(format!("llvm.loop.{name} needs {N} integers from 1 to {MAX_OPERAND}, or none"))?
            .try_into()
            .ok())
    }
    let cells = sizes(attributes, "block.sizes")?.map(|[rows, columns]| (rows, columns));
    Ok(BlockRequest { cells, is_staged: attributes.has("block.stages"), tiles: sizes(attributes, "block.stages")? })
}

/// The loop, and after it those that it is to be fused with.
pub(super) fn run_of(first: Loop, function: Function, analyses: Analyses) -> Vec<Block> {
    let (loops, dominators) = (analyses.loops(function), analyses.dominators(function));
    let siblings = first.parent().map_or_else(|| loops.top_level(), Loop::sub_loops);
    let (mut run, mut attributes) = (vec![first], Attributes::of(first));
    while attributes.next_request() == Some(Transformation::Fuse) && run.len() < MAX_FUSED {
        let follows = |next: &&Loop| {
            region::blocks_between(run[run.len() - 1], **next, loops, |a, b| dominators.dominates(a, b)).is_some()
        };
        let Some(&next) = siblings.iter().filter(|next| !run.contains(next)).find(follows) else { break };
        attributes = attributes.followup(Transformation::Fuse, &["fused"]).unwrap_or_default();
        run.push(next);
    }
    run.into_iter().map(Loop::header).collect()
}

fn model_of(
    function: Function,
    headers: Vec<Block>,
    analyses: Analyses,
    options: &Options,
) -> Result<(Model, Proved), String> {
    target::unsupported(function).map_or(Ok(()), Err)?;
    let options = &Options { trusts_promises: true, ..options.clone() };
    let search = Search::for_requests(function, analyses, options);
    let model = search.model(&Candidate { headers, location: None }).map_err(|rejection| rejection.to_string())?;
    let scop = phase("simplification", options.schedule_budget, || rewrite::simplify(&model.scop, options));
    Ok((model, scop.map_err(|error| error.to_string())?))
}

fn describe(model: &Model, scop: &Scop, violation: Violation) -> String {
    let access = |(id, slot): (StmtId, Slot)| {
        let statement = scop.statement(id);
        let slot = if let Slot::Kept(index) = slot { Slot::Write(index) } else { slot };
        let origin = statement.accesses().find(|(own, _)| *own == slot).and_then(|(_, access)| access.origin);
        let location = origin.and_then(|origin| model.recipes[origin.index()].inst().location());
        let place = location.map(|at| format!(" at {}:{}", at.line(), at.column())).unwrap_or_default();
        format!("{}{place}", if matches!(slot, Slot::Read(_)) { "read" } else { "write" })
    };
    let array = &scop.array(violation.array).mention;
    format!(
        "a dependence on {array}: the {} must come before the {}",
        access(violation.first),
        access(violation.second)
    )
}

/// A dependence that the loop carries, in words.
pub(super) fn explain_dependence(
    function: Function,
    header: Block,
    analyses: Analyses,
    options: &Options,
) -> Option<String> {
    let (model, scop) = model_of(function, vec![header], analyses, options).ok()?;
    let parts = Tree::source(&scop).into_parts().into_iter().map(|mut part| {
        if let Tree::Loop(outermost) = &mut part {
            outermost.carries = Carries::Nothing;
        }
        part
    });
    let tree = Tree::sequence(parts);
    let violation = phase("the legality check", options.schedule_budget, || check::violation(&scop, &tree)).ok()??;
    Some(describe(&model, &scop, violation))
}

/// The attributes of a loop that `transformation` produced, when the loop that asked for it had `request`.
fn inherited(
    context: Context,
    transformation: Transformation,
    request: &Attributes,
    own: Attributes,
    outcome: &Outcome,
) -> Attributes {
    let done = match (transformation, outcome.role) {
        (Transformation::UnrollAndJam, Some("outer" | "remainder_outer")) => Some("unroll_and_jam.disable"),
        _ => None,
    };
    let followup = outcome.role.and_then(|role| request.followup(transformation, &[role]));
    let attributes = match followup {
        Some(followup) => own.filter(|_| false).with(followup.nodes().iter().copied()),
        None => own.with(done.map(|name| attribute(context, name, &[]))),
    };
    // `followup_all` is for the loops with a role, so it must not come in again by way of this one.
    let only_innermost = request.filter(|name| !name.ends_with(".followup_all"));
    let innermost = only_innermost.followup(transformation, &["innermost"]).filter(|_| outcome.is_innermost);
    innermost.map_or(attributes.clone(), |more| attributes.updated(&more))
}

/// Carries out the next request of the loop with this header, and those that follow from it or lie inside it. An
/// error means that nothing was changed.
pub(super) fn carry_out(
    function: Function,
    header: Block,
    analyses: Analyses,
    options: &Options,
    name: &str,
) -> Result<Report, String> {
    let (loops, context) = (analyses.loops(function), function.context());
    let first = loops.loop_of(header).ok_or("it is no longer a loop")?;
    let (model, scop) = model_of(function, run_of(first, function, analyses), analyses, options)?;
    let sources = model.loops.iter().filter_map(|source| loops.loop_of(source.header)).collect_vec();
    let mut labels = sources.iter().map(|&source| Attributes::of(source)).collect_vec();
    let mut locations = sources.iter().map(|source| source.location()).collect_vec();
    labels.resize(scop.loops.len(), Attributes::default());
    locations.resize(scop.loops.len(), None);

    let target = target::target(function, analyses, options);
    let (mut directed, mut outcomes) = (Directed::new(scop), Vec::new());
    // The first loop goes first even if nothing is left of it, so that it gets its answer.
    while let Some((label, (transformation, step))) = outcomes
        .is_empty()
        .then_some(0)
        .into_iter()
        .chain(directed.labels())
        .find_map(|label| Some((label, next_step(&labels[label])?)))
    {
        let request = labels[label].clone();
        labels[label] = request.without(transformation);
        // A block has no loops that could take over what those inside it ask for.
        let is_busy = |inner: usize| {
            let own = &labels[inner];
            own.next_request().is_some_and(|request| request != Transformation::Vectorize || !own.is_plain_simd())
        };
        let step = step.and_then(|step| match step {
            _ if outcomes.len() >= MAX_STEPS => Err(format!("its chain has more than {MAX_STEPS} steps")),
            Step::Block(_) if directed.labels_inside(label).into_iter().any(is_busy) => {
                Err("a loop inside it has a request of its own".into())
            }
            _ => Ok(step),
        });
        let applied = step.and_then(|step| {
            let applied = phase("the request", options.schedule_budget, || directed.apply(label, &step, target));
            applied.map_err(|error| error.to_string())?.map_err(|refusal| match refusal {
                Refusal::Shape(why) => why,
                Refusal::Dependence(violation, scop) => describe(&model, &scop, violation),
            })
        });
        // Only lowering can tell whether the bounds allow vectors.
        let is_lowered = |applied: Applied| {
            let Directed { scop, tree, .. } = applied.directed.clone();
            let trial = tree.has_lanes().then(|| polly_polyhedral::realize(scop, tree, options, target));
            trial.transpose().map(|_| applied).map_err(|error| error.to_string())
        };
        let result = applied.and_then(is_lowered).map(|Applied { directed: next, outcomes: made, how }| {
            for outcome in made {
                let own = outcome
                    .from
                    .map_or_else(|| request.filter(|name| name == "mustprogress"), |from| labels[from].clone());
                labels.resize(outcome.label + 1, Attributes::default());
                locations.resize(outcome.label + 1, None);
                labels[outcome.label] = inherited(context, transformation, &request, own, &outcome);
                locations[outcome.label] = locations[outcome.from.unwrap_or(label)];
            }
            directed = next;
            how
        });
        if outcomes.is_empty() {
            result.clone()?;
        }
        outcomes.push((locations[label], transformation, result));
    }
    let optimized =
        polly_polyhedral::realize(directed.scop, directed.tree, options, target).map_err(|error| error.to_string())?;

    for &source in &sources {
        let mut attributes = Attributes::of(source);
        while let Some((transformation, _)) = next_step(&attributes) {
            let fallback = attributes
                .followup(transformation, &["fallback"])
                .filter(|_| transformation == Transformation::Distribute);
            let fallback = fallback.filter(|fallback| next_step(fallback).is_none());
            attributes =
                attributes.without(transformation).with(fallback.iter().flat_map(|more| more.nodes().iter().copied()));
        }
        set_attributes(source, &attributes);
    }
    let generated = codegen::generate(
        &model,
        &optimized,
        analyses,
        Setting { options, name, labels: &labels, stays_in_place: true, least_team: None },
    );
    Ok(Report { outcomes, generated })
}
