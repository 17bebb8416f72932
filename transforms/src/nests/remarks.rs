//! What the user is told about a function's nests. It is held back until their fate is certain.

use super::planning::catching;
use itertools::Itertools;
use polly_analysis::lanes::Refusal;
use polly_analysis::loop_metadata;
use polly_analysis::rejection::{Reason, Rejection};
use polly_llvm::{Analyses, Function, Location, Remark, RemarkKind};
use polly_polyhedral::explain::{self, description};
use polly_polyhedral::{Allowance, Optimized, Options};
use std::path::PathBuf;

/// The pass name of remarks that are meant for a record alone, which `-Rpass-analysis=polly` must not match.
pub(super) const RECORDED: &str = "nest-description";

/// A record takes every kind of remark, and a `-Rpass` switch only one.
pub(super) fn is_recorded(function: Function, pass: &str) -> bool {
    let kinds = [RemarkKind::Passed, RemarkKind::Missed, RemarkKind::Analysis];
    kinds.into_iter().all(|kind| function.remarks_enabled(kind, pass))
}

/// Whether we have made the function. Its loops were spoken of where they came from.
pub(super) fn is_generated(function: Function) -> bool {
    let name = function.name();
    name.contains(".polly") || name.starts_with("polly_rs")
}

struct Entry {
    /// Where its nest lies in the function. Remarks come out in that order.
    place: usize,
    nest: Option<Location>,
    remark: Remark,
    rejection: Option<Rejection>,
    /// To be described if anyone listens.
    optimized: Option<Optimized>,
    /// The change is in the function for good.
    is_confirmed: bool,
}

pub(super) struct Remarks<'a> {
    function: Function,
    pass: &'static str,
    options: &'a Options,
    /// Where the current nest lies in the function.
    pub place: usize,
    list: Vec<Entry>,
}

impl<'a> Remarks<'a> {
    pub fn new(function: Function, pass: &'static str, options: &'a Options) -> Self {
        Remarks { function, pass, options, place: 0, list: Vec::new() }
    }

    pub fn hears_reasons(&self) -> bool {
        self.function.remarks_enabled(RemarkKind::Missed, self.pass)
    }

    fn add(&mut self, kind: RemarkKind, name: &'static str, nest: Option<Location>, message: String) -> &mut Entry {
        let remark = Remark { kind, pass: self.pass, name, location: nest, message };
        let place = self.place;
        self.list.push(Entry { place, nest, remark, rejection: None, optimized: None, is_confirmed: false });
        self.list.last_mut().expect("it was just added")
    }

    pub fn is_optimized(&self, nest: Option<Location>) -> bool {
        self.list.iter().any(|entry| entry.nest == nest && entry.remark.kind == RemarkKind::Passed)
    }

    /// The first reason that was given against the nest.
    pub fn rejection_of(&self, nest: Option<Location>) -> Option<&Rejection> {
        self.list.iter().filter(|entry| entry.nest == nest).find_map(|entry| entry.rejection.as_ref())
    }

    pub fn out_of_budget(&mut self, nests: Vec<Option<Location>>) {
        nests.into_iter().for_each(|nest| self.rejected(nest, &Reason::FunctionBudget.into()));
    }

    pub fn rejected(&mut self, nest: Option<Location>, rejection: &Rejection) {
        // An access in a library's header is shown at the line that uses it, in the file of the nest.
        let mut frames = std::iter::successors(rejection.location, |inner| inner.inlined_at());
        let blamed = frames.find(|frame| frame.line() != 0 && nest.is_none_or(|nest| nest.file() == frame.file()));
        let elsewhere = nest.filter(|nest| blamed.is_some_and(|at| at.line() != nest.line()));
        let which = elsewhere.map(|nest| format!(" at line {}", nest.line())).unwrap_or_default();
        let message = format!("loop nest{which} not optimized: {rejection}");
        let entry = self.add(RemarkKind::Missed, rejection.reason.name(), nest, message);
        (entry.remark.location, entry.rejection) = (blamed.or(nest), Some(rejection.clone()));
    }

    /// For what concerns the whole function.
    pub fn rejected_all(&mut self, analyses: Analyses, rejection: &Rejection) {
        let open = analyses.loops(self.function).top_level().into_iter().filter(|&of| !loop_metadata::is_done(of));
        open.for_each(|of| self.rejected(of.location(), rejection));
    }

    /// Puts `verdict` in the place of other reasons. It goes unsaid if it `is_implied` by that on an outer loop.
    pub fn judged(&mut self, nest: Option<Location>, verdict: &Rejection, is_implied: bool) {
        if self.rejection_of(nest) != Some(verdict) {
            // Without debug info, one nest cannot be told from another.
            self.list.retain(|entry| nest.is_none() || entry.nest != nest || entry.rejection.is_none());
            if !is_implied {
                self.rejected(nest, verdict);
            }
        }
    }

    /// `nests` are the sibling loops that have been optimized as one.
    pub fn optimized(&mut self, nests: &[Option<Location>], optimized: Optimized, file: Option<PathBuf>) {
        let imported = file.map(|path| format!("imported {}", path.display()));
        let changes = imported.into_iter().chain(explain::changes(&optimized)).join("; ");
        let changes = if changes.is_empty() { "regenerated in the same order" } else { &changes };
        let (first, tests) = (nests[0], explain::guard_summary(&optimized.lowered.program).into_iter().join(", "));
        let message = format!("optimized loop nest: {changes}");
        self.add(RemarkKind::Passed, "Optimized", first, message).optimized = Some(optimized);
        if !tests.is_empty() {
            self.add(RemarkKind::Analysis, "Guard", first, format!("the original loops run unless {tests}"));
        }
        let Some(line) = first.map(Location::line) else { return };
        for &joined in nests.iter().filter(|nest| nest.is_some_and(|nest| nest.line() != line)) {
            let message = format!("optimized loop nest: together with the one at line {line}");
            self.add(RemarkKind::Passed, "Optimized", joined, message);
        }
    }

    /// For a loop that gains without a model. Why it and the loops in it have none is then of no interest, unless
    /// the cause is ours.
    pub fn changed(&mut self, name: &'static str, loops: &[Option<Location>], summary: &str) {
        self.list.retain(|entry| {
            matches!(entry.remark.name, "InternalError" | "OverBudget")
                || !(entry.rejection.is_some() && entry.nest.is_some() && loops.contains(&entry.nest))
        });
        self.add(RemarkKind::Passed, name, loops[0], format!("optimized loop nest: {summary}"));
    }

    pub fn needs_team(&mut self, nest: Option<Location>, team: u32) {
        self.add(RemarkKind::Analysis, "Team", nest, format!("threads are used if at least {team} are available"));
    }

    pub fn specialized(&mut self, nest: Option<Location>, lengths: &[u32]) {
        let message =
            format!("unrolled the inner loops in versions for rows of length {}", lengths.iter().sorted().join(", "));
        self.add(RemarkKind::Passed, "Specialized", nest, message);
    }

    pub fn split_collapsed(&mut self, nest: Option<Location>) {
        let message = "turned a loop that divides its counter into rows and columns".into();
        self.add(RemarkKind::Passed, "Collapsed", nest, message);
    }

    pub fn not_widened(&mut self, nest: Option<Location>, refusal: &Refusal) {
        self.add(RemarkKind::Analysis, "NoLanes", nest, format!("loop not run in lanes: {refusal}"));
    }

    /// What has been reported so far is in the function for good.
    pub fn confirm(&mut self) {
        self.list.iter_mut().for_each(|entry| entry.is_confirmed = true);
    }

    /// For a copy that was edited and then dropped.
    pub fn withdraw_changes(&mut self) {
        self.list.retain(|entry| entry.is_confirmed || entry.rejection.is_some() || entry.remark.name == "NoLanes");
    }

    pub fn withdraw_failures(&mut self) {
        self.list.retain(|entry| entry.rejection.is_none() || entry.remark.name == "InternalError");
    }

    pub fn emit(&self) {
        // Unswitching leaves several copies of one source loop, and beside an optimized one a copy for empty rows.
        let is_noise = |entry: &&Entry| {
            entry.remark.name == "Unprofitable" && entry.nest.is_some() && self.is_optimized(entry.nest)
        };
        let all = self.list.iter().filter(|entry| !is_noise(entry));
        let all = all.unique_by(|entry| (entry.remark.location.map(Location::line), &entry.remark.message));
        let all = all.sorted_by_key(|entry| entry.place).collect_vec();
        all.iter().for_each(|entry| self.function.emit(&entry.remark));
        all.iter().sorted_by_key(|entry| entry.nest.map(Location::line)).for_each(|entry| self.describe(entry));
    }

    /// Emits what `polly-rs report` draws. The code is final by now, so this cannot change it.
    fn describe(&self, entry: &Entry) {
        let (function, kind) = (self.function, RemarkKind::Analysis);
        let pass = if self.options.report { "polly-report" } else { RECORDED };
        let is_heard =
            || if self.options.report { function.remarks_enabled(kind, pass) } else { is_recorded(function, pass) };
        let Some(optimized) = entry.optimized.as_ref().filter(|_| is_heard()) else { return };
        let described = || description::describe(optimized, self.options).map_err(Rejection::from);
        let (name, message) = match Allowance::aside(self.options.function_budget, || catching(described)) {
            Ok(json) => ("Description", json),
            Err(why) => ("NoDescription", format!("the nest cannot be shown: {}", why.reason)),
        };
        function.emit(&Remark { kind, pass, name, location: entry.nest, message });
    }
}
