//! Replaces what a loop leaves behind by its closed form, and deletes a loop that then does nothing.
//!
//! ```text
//! for (i = 0, j = n; i < j; i += 2, j--) {}     =>     i = 2 * ((n + 2) / 3);
//! ```
//!
//! A loop without effects can only be told from no loop by never ending, so each one in the nest must be proved to end.

use super::closed_forms::ClosedForm;
use super::edits::remark;
use super::effort::{Effort, is_protected};
use crate::canonical;
use itertools::Itertools;
use polly_analysis::exact::{Queries, Scope};
use polly_analysis::loop_metadata::Attributes;
use polly_analysis::region::preheader;
use polly_analysis::registered::ValueAnalysis;
use polly_llvm::{Analyses, Block, Function, Inst, Location, Loop, Remark, RemarkKind, Scratch, Value};

struct Edit {
    location: Option<Location>,
    blocks: Vec<Block>,
    forms: Vec<(Inst, ClosedForm)>,
    /// The preheader and exit to join, if the loop goes.
    shortcut: Option<(Block, Block)>,
}

fn exits(of: Loop) -> Vec<Block> {
    of.blocks().into_iter().flat_map(Block::successors).filter(|&block| !of.contains(block)).unique().collect()
}

fn has_effects(of: Loop) -> bool {
    let is_hint = |name: String| matches!(name.as_str(), "llvm.assume" | "llvm.experimental.noalias.scope.decl");
    of.instructions().any(|inst| inst.may_have_side_effects() && !inst.intrinsic_name().is_some_and(is_hint))
}

fn is_used_outside(blocks: &[Block]) -> bool {
    let mut users = blocks.iter().flat_map(|block| block.instructions()).flat_map(|inst| inst.value().users());
    users.any(|user| !blocks.contains(&user.block()))
}

/// Whether no data that the loop itself comes by goes into `value`.
fn is_countable(value: Value, of: Loop, queries: &Queries) -> bool {
    let is_data =
        |leaf: Value| leaf.as_inst().is_some_and(|inst| of.contains(inst.block())) && queries.is_parameter(leaf);
    !queries.leaves(value).into_iter().any(is_data)
}

/// A test without isl, on loops in any form.
fn is_promising(of: Loop, queries: &Queries, effort: Effort) -> bool {
    if effort != Effort::Thorough && has_effects(of) {
        return false;
    }
    let is_free = |each: Loop| !is_protected(each) && Attributes::of(each).next_request().is_none();
    let results = || {
        of.instructions().map(Inst::value).filter(|value| value.users().iter().any(|user| !of.contains(user.block())))
    };
    let is_countable = |value| is_countable(value, of, queries);
    let can_go = || {
        let mut tests = of.blocks().into_iter().filter_map(|block| block.terminator()?.condition());
        !has_effects(of) && results().all(is_countable) && (effort == Effort::Thorough || tests.all(is_countable))
    };
    (can_go() || (effort == Effort::Thorough && results().any(is_countable))) && of.nest().into_iter().all(is_free)
}

fn plan(of: Loop, queries: &Queries, effort: Effort) -> Option<Edit> {
    let (exits, entry) = (exits(of), preheader(of)?);
    let phis = exits.iter().flat_map(|exit| exit.phis()).collect_vec();
    let forms = phis.iter().map(|&phi| Some((phi, ClosedForm::of(phi, of, queries)?)));
    let forms: Vec<_> =
        if effort == Effort::Thorough { forms.flatten().collect() } else { forms.collect::<Option<_>>()? };
    let growth: usize = forms.iter().map(|(_, form)| form.size()).sum();
    let can_go = matches!(exits[..], [exit] if !exit.is_eh_pad() && exit.predecessors().into_iter().all(|from| of.contains(from)))
        && forms.len() == phis.len()
        && !has_effects(of)
        && (effort != Effort::Shrinking || growth <= of.instructions().count())
        && !of.nest().into_iter().any(|each| queries.may_be_infinite(Scope::Function, each.header()));
    let is_wanted = can_go || (effort == Effort::Thorough && !forms.is_empty());
    is_wanted.then(|| Edit {
        location: of.location(),
        blocks: of.blocks(),
        forms,
        shortcut: can_go.then(|| (entry, exits[0])),
    })
}

/// The edits of `loops`, and of the loops inside those that stay.
fn plan_all(loops: Vec<Loop>, queries: &Queries, effort: Effort) -> Vec<Edit> {
    let with_inner = |of: Loop| {
        let own = is_promising(of, queries, effort).then(|| plan(of, queries, effort)).flatten();
        let is_deleted = own.as_ref().is_some_and(|edit| edit.shortcut.is_some());
        own.into_iter().chain(plan_all(if is_deleted { Vec::new() } else { of.sub_loops() }, queries, effort))
    };
    // A phi in the exit of two loops is replaced only once.
    let mut edits = loops.into_iter().flat_map(with_inner).collect_vec();
    let mut seen = std::collections::HashSet::new();
    edits.retain(|edit| edit.forms.iter().all(|(phi, _)| seen.insert(*phi)));
    edits
}

/// Returns whether the function changed.
pub(super) fn run(function: Function, analyses: Analyses, effort: Effort, remarks: &mut Vec<Remark>) -> bool {
    let queries = analyses.get::<ValueAnalysis>(function);
    let has_work = analyses.loops(function).all().into_iter().any(|of| is_promising(of, &queries, effort));
    let Some(scratch) = has_work.then(|| Scratch::new(function, analyses)).flatten() else { return false };
    let copy = scratch.function();
    canonical::prepare(copy, analyses, false);
    let mut edits = plan_all(analyses.loops(copy).top_level(), &analyses.get::<ValueAnalysis>(copy), effort);
    // One form may mention a phi that another replaces, so all are built first.
    let forms = edits.iter().flat_map(|edit| &edit.forms).map(|(phi, form)| (*phi, form.build(*phi))).collect_vec();
    for (index, &(phi, value)) in forms.iter().enumerate() {
        let latest =
            forms[..index].iter().fold(value, |value, &(old, new)| if value == old.value() { new } else { value });
        phi.value().replace_all_uses_with(latest);
    }
    forms.into_iter().for_each(|(phi, _)| phi.erase());
    // The form of a later loop may be in terms of this one's last iteration.
    for edit in edits.iter_mut().filter(|edit| is_used_outside(&edit.blocks)) {
        edit.shortcut = None;
    }
    edits.retain(|edit| edit.shortcut.is_some() || !edit.forms.is_empty());
    for (entry, exit) in edits.iter().filter_map(|edit| edit.shortcut) {
        entry.terminator().expect("a preheader ends in a branch").set_successor(0, exit);
    }
    polly_polyhedral::faults::panic_if_asked("closed forms");
    copy.remove_unreachable_blocks();
    if edits.is_empty()
        || copy.verify().inspect_err(|why| log::error!("closed forms gave invalid code: {why}")).is_err()
    {
        return false;
    }
    scratch.commit();
    canonical::clean_up(function, analyses);
    remarks.extend(edits.into_iter().map(|edit| {
        let (name, message) = match (edit.shortcut, edit.forms.is_empty()) {
            (Some(_), true) => ("Deleted", "deleted a loop that always ends and has no effect"),
            (Some(_), false) => ("Deleted", "replaced a loop by the closed form of its results"),
            (None, _) => ("ClosedForm", "replaced a value that is used after this loop by its closed form"),
        };
        remark(RemarkKind::Passed, name, edit.location, message)
    }));
    true
}
