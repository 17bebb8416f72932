//! Chooses, among the loops of a nest, those that run in lanes.

use super::body::{Table, is_free, lane_role};
use super::plan::{Plan, plan};
use super::refusal::Refusal;
use crate::graph::Visited;
use crate::loop_metadata::Attributes;
use crate::model::{Role, role};
use crate::target::{is_system_code, target};
use itertools::Itertools;
use polly_llvm::{Analyses, Block, Function, Inst, Location, Loop, Opcode, TypeKind};
use polly_polyhedral::options::Lanes;
use polly_polyhedral::{Options, Target};

/// The plans for loops that do not contain each other, and why some others have none.
#[derive(Debug, Default)]
pub struct Selection {
    /// Inner loops first.
    pub plans: Vec<Plan>,
    /// With the place of each loop.
    pub refusals: Vec<(Option<Location>, Refusal)>,
}

/// The loops of `of` that pass a first look, which needs no canonical form. Returns whether all of it can run in lanes.
fn screen(of: Loop, analyses: Analyses, found: &mut Visited<Block>) -> bool {
    let inner = of.sub_loops();
    let can_run = inner.iter().filter(|&&each| !screen(each, analyses, found)).count() == 0;
    let own = || {
        of.blocks()
            .into_iter()
            .filter(|&block| !inner.iter().any(|each| each.contains(block)))
            .flat_map(Block::instructions)
    };
    // Most loops have a call, which is the quickest thing to find.
    let is_blocked = |inst: Inst| lane_role(inst, analyses).is_err() && !is_block_move(inst, analyses);
    let is_call = |inst: &Inst| matches!(inst.opcode(), Opcode::Call | Opcode::Invoke);
    if !can_run || own().filter(is_call).any(is_blocked) || !is_free(&Attributes::of(of)) {
        return false;
    }
    let mut around = std::iter::successors(of.parent(), |outer| outer.parent());
    if around.all(|outer| Attributes::of(outer).next_request().is_none())
        && !crate::profile::is_cold(of)
        && is_counted(of)
        && (!inner.is_empty() || is_numerical(of))
    {
        found.insert(of.header());
    }
    true
}

fn is_block_move(inst: Inst, analyses: Analyses) -> bool {
    inst.opcode() == Opcode::Call && matches!(role(inst, analyses), Ok(Role::Fill | Role::Copy { may_overlap: false }))
}

/// The calls of `memset` and `memcpy` in the loops that might run in lanes.
pub fn block_moves(function: Function, analyses: Analyses) -> Vec<Inst> {
    let loops = analyses.loops(function);
    let open = candidates(&loops.top_level(), analyses).into_iter().filter_map(|header| loops.loop_of(header));
    open.flat_map(Loop::instructions).filter(|&inst| is_block_move(inst, analyses)).unique().collect()
}

/// Whether the latch compares a counter that steps evenly with something.
fn is_counted(of: Loop) -> bool {
    let is_step = |inst: &Inst| matches!(inst.opcode(), Opcode::Add | Opcode::Sub | Opcode::GetElementPtr);
    let counter = |phi: Inst| {
        let mut steps = phi.operands().into_iter().filter_map(|value| value.as_inst()).filter(is_step);
        steps.find(|step| step.operands().contains(&phi.value())).map(|step| [phi.value(), step.value()])
    };
    let counters: Vec<_> = of.header().phis().into_iter().filter_map(counter).flatten().collect();
    let is_counter =
        |value| counters.contains(&value) || value.as_inst().is_some_and(|cast: Inst| cast.opcode() == Opcode::Trunc);
    of.latches()
        .into_iter()
        .filter_map(|latch| latch.terminator()?.condition()?.as_inst())
        .any(|test| test.opcode() == Opcode::ICmp && test.operands().into_iter().any(is_counter))
}

/// Whether an innermost loop computes with floats, or reads a row of integers and compares them.
fn is_numerical(of: Loop) -> bool {
    let is_row = |load: Inst| {
        let step = load.operand(0).gep_parts(of.header().function().module());
        let bytes = of.header().function().module().store_size(load.ty()) as i64;
        matches!(load.ty().kind(), TypeKind::Int(32 | 64))
            && step.is_some_and(|step| {
                step.terms.iter().any(|(index, scale)| {
                    *scale == bytes && index.as_inst().is_some_and(|inst| of.contains(inst.block()))
                })
            })
    };
    let is_deciding = |inst: Inst| {
        inst.opcode() == Opcode::ICmp
            && inst
                .operands()
                .into_iter()
                .filter_map(|value| value.as_inst())
                .any(|inst| inst.opcode() == Opcode::Load && is_row(inst))
    };
    of.instructions().any(|inst| matches!(inst.ty().kind(), TypeKind::Float(_)) || is_deciding(inst))
}

pub(super) fn candidates(nests: &[Loop], analyses: Analyses) -> Visited<Block> {
    let mut found = Visited::default();
    nests.iter().for_each(|&nest| _ = screen(nest, analyses, &mut found));
    found
}

/// Whether [`select`] might find anything once the function is in canonical form.
pub fn has_candidates(function: Function, analyses: Analyses, options: &Options) -> bool {
    options.vectorizes_any_loop()
        && !is_system_code(function)
        && !candidates(&analyses.loops(function).top_level(), analyses).is_empty()
}

/// The best choice among `nests` and the loops inside them.
pub fn select(nests: &[Loop], analyses: Analyses, options: &Options) -> Selection {
    let (mut selection, open) = (Selection::default(), candidates(nests, analyses));
    if let Some(function) = open.first().map(|header| header.function()).filter(|_| options.vectorizes_any_loop()) {
        let target = target(function, analyses, options);
        if target.vector_bytes >= 16 && !is_system_code(function) {
            nests.iter().for_each(|&nest| visit(nest, &open, (analyses, options, &target), &mut selection));
        }
    }
    selection
}

/// The plan for a loop that the user wants in lanes, whatever it gains. Without `lanes`, the best number of them.
pub fn requested(of: Loop, lanes: Option<u32>, analyses: Analyses, options: &Options) -> Result<Plan, Refusal> {
    let function = of.header().function();
    let target = target(function, analyses, options);
    if target.vector_bytes < 16 || is_system_code(function) {
        return Err(Refusal::NoVectors);
    }
    plan(of, analyses, &Options { lanes: Lanes::Always, ..options.clone() }, &target, &Table::default(), lanes)
}

fn visit(of: Loop, open: &Visited<Block>, setting: (Analyses, &Options, &Target), selection: &mut Selection) {
    let (analyses, options, target) = setting;
    let known = selection.plans.len();
    of.sub_loops().into_iter().for_each(|inner| visit(inner, open, setting, selection));
    if !open.contains(&of.header()) {
        return;
    }
    let estimate = |plan: &Plan| (plan.layout.nest.body.cycles[0].header, plan.estimate);
    let inner: Table<Block, _> = selection.plans[known..].iter().map(estimate).collect();
    log::debug!("lanes for the loop at line {:?}", of.location().map(Location::line));
    match plan(of, analyses, options, target, &inner, None) {
        Ok(plan) => {
            selection.plans.truncate(known);
            selection.plans.push(plan);
        }
        Err(refusal) => {
            log::debug!("no lanes: {refusal}");
            selection.refusals.push((of.location(), refusal));
        }
    }
}
