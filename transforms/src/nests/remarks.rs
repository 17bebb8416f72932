//! What the user is told about a function's nests. It is held back until their fate is certain.

use super::planning::catching;
use itertools::Itertools;
use polly_analysis::lanes::Refusal;
use polly_analysis::rejection::{Reason, Rejection};
use polly_llvm::{Function, Location, Remark, RemarkKind};
use polly_polyhedral::explain::{self, description};
use polly_polyhedral::{Allowance, Optimized, Options};
use std::path::PathBuf;

/// The pass name of descriptions that are meant for a record alone, which `-Rpass-analysis=polly` must not match.
const RECORDED: &str = "nest-description";

/// A nest without a model, and the remark about that.
struct Declined {
    nest: Option<Location>,
    location: Option<Location>,
    message: String,
}

pub(super) struct Remarks<'a> {
    function: Function,
    pass: &'static str,
    options: &'a Options,
    /// Where the current nest lies in the function. Remarks come out in that order.
    pub place: usize,
    list: Vec<(usize, Remark)>,
    declined: Vec<Declined>,
    /// The optimized nests, to be described if anyone listens.
    nests: Vec<(Option<Location>, Optimized)>,
    /// How many remarks of success, and how many of these nests, can no longer be withdrawn.
    confirmed: (usize, usize),
}

impl<'a> Remarks<'a> {
    pub fn new(function: Function, pass: &'static str, options: &'a Options) -> Self {
        Remarks {
            function,
            pass,
            options,
            place: 0,
            list: Vec::new(),
            declined: Vec::new(),
            nests: Vec::new(),
            confirmed: (0, 0),
        }
    }

    pub fn hears_reasons(&self) -> bool {
        self.function.remarks_enabled(RemarkKind::Missed, self.pass)
    }

    fn add(&mut self, kind: RemarkKind, name: &'static str, location: Option<Location>, message: String) {
        let is_same = |(_, known): &(_, Remark)| {
            (known.location.map(Location::line), &known.message) == (location.map(Location::line), &message)
        };
        // Unswitching leaves several copies of one source loop.
        if !self.list.iter().any(is_same) {
            self.list.push((self.place, Remark { kind, pass: self.pass, name, location, message }));
        }
    }

    pub fn out_of_budget(&mut self, nests: Vec<Option<Location>>) {
        nests.into_iter().for_each(|nest| self.rejected(nest, &Reason::FunctionBudget.into()));
    }

    pub fn rejected(&mut self, nest: Option<Location>, Rejection { reason, location }: &Rejection) {
        let elsewhere = nest.filter(|nest| location.is_some_and(|at| at.line() != nest.line()));
        let which = elsewhere.map(|nest| format!(" at line {}", nest.line())).unwrap_or_default();
        let message = format!("loop nest{which} not optimized: {reason}");
        self.declined.push(Declined { nest, location: location.or(nest), message: message.clone() });
        self.add(RemarkKind::Missed, reason.name(), location.or(nest), message);
    }

    pub fn optimized(&mut self, nest: Option<Location>, optimized: Optimized, file: Option<PathBuf>) {
        let changes = file
            .map(|path| format!("imported {}", path.display()))
            .into_iter()
            .chain(explain::changes(&optimized))
            .join("; ");
        let changes = if changes.is_empty() { "regenerated in the same order" } else { &changes };
        let (known, tests) =
            (self.list.len(), explain::guard_summary(&optimized.lowered.program).into_iter().join(", "));
        self.add(RemarkKind::Passed, "Optimized", nest, format!("optimized loop nest: {changes}"));
        if self.list.len() > known {
            self.nests.push((nest, optimized));
        }
        if !tests.is_empty() {
            self.add(RemarkKind::Analysis, "Guard", nest, format!("the original loops run unless {tests}"));
        }
    }

    /// For a loop that gains without a model. Why it and the loops in it have none is then of no interest, unless
    /// the cause is ours.
    pub fn changed(&mut self, name: &'static str, loops: &[Option<Location>], summary: &str) {
        let settled = self.declined.iter().filter(|it| it.nest.is_some() && loops.contains(&it.nest)).collect_vec();
        self.list.retain(|(_, remark)| {
            matches!(remark.name, "InternalError" | "OverBudget")
                || !settled.iter().any(|it| it.location == remark.location && it.message == remark.message)
        });
        self.add(RemarkKind::Passed, name, loops[0], format!("optimized loop nest: {summary}"));
    }

    pub fn needs_team(&mut self, nest: Option<Location>, team: u32) {
        self.add(RemarkKind::Analysis, "Team", nest, format!("threads are used if at least {team} are available"));
    }

    /// For a copy that was edited and then dropped.
    pub fn withdraw_changes(&mut self) {
        let mut seen = 0..;
        self.list.retain(|(_, remark)| {
            remark.kind == RemarkKind::Missed
                || seen.next() < Some(self.confirmed.0)
                || remark.kind != RemarkKind::Passed
        });
    }

    pub fn specialized(&mut self, nest: Option<Location>, lengths: &[u32]) {
        let message =
            format!("unrolled the inner loops in versions for rows of length {}", lengths.iter().sorted().join(", "));
        self.add(RemarkKind::Passed, "Specialized", nest, message);
    }

    pub fn split_collapsed(&mut self, nest: Option<Location>) {
        self.add(
            RemarkKind::Passed,
            "Collapsed",
            nest,
            "turned a loop that divides its counter into rows and columns".into(),
        );
    }

    pub fn not_widened(&mut self, nest: Option<Location>, refusal: &Refusal) {
        self.add(RemarkKind::Analysis, "NoLanes", nest, format!("loop not run in lanes: {refusal}"));
    }

    /// What has been reported so far is in the function for good.
    pub fn confirm(&mut self) {
        self.confirmed = (self.successes(), self.nests.len());
    }

    pub fn withdraw_successes(&mut self) {
        let mut seen = 0..;
        self.list.retain(|(_, remark)| remark.kind == RemarkKind::Missed || seen.next() < Some(self.confirmed.0));
        self.nests.truncate(self.confirmed.1);
    }

    fn successes(&self) -> usize {
        self.list.iter().filter(|(_, remark)| remark.kind != RemarkKind::Missed).count()
    }

    pub fn withdraw_failures(&mut self) {
        self.list.retain(|(_, remark)| remark.kind != RemarkKind::Missed || remark.name == "InternalError");
    }

    pub fn emit(&self) {
        // Beside an optimized nest, unswitching may have left a copy of it for empty inner loops.
        let all = self.list.iter().sorted_by_key(|(place, _)| *place).map(|(_, remark)| remark);
        let improved =
            all.clone().filter(|remark| remark.kind == RemarkKind::Passed).map(|remark| remark.location).collect_vec();
        let is_noise = |remark: &&Remark| {
            remark.name == "Unprofitable" && remark.location.is_some() && improved.contains(&remark.location)
        };
        all.filter(|remark| !is_noise(remark)).for_each(|remark| self.function.emit(remark));
        self.describe();
    }

    /// Emits what `polly-rs report` draws. The code is final by now, so this cannot change it.
    fn describe(&self) {
        let function = self.function;
        let (kind, pass) = (RemarkKind::Analysis, if self.options.report { "polly-report" } else { RECORDED });
        // A record takes every kind of remark, and a `-Rpass` switch only one.
        let is_recorded =
            || [RemarkKind::Passed, RemarkKind::Missed].iter().all(|&k| function.remarks_enabled(k, pass));
        if self.nests.is_empty() || !function.remarks_enabled(kind, pass) || !(self.options.report || is_recorded()) {
            return;
        }
        for &(location, ref optimized) in self.nests.iter().sorted_by_key(|(location, _)| location.map(Location::line))
        {
            let described = || description::describe(optimized, self.options).map_err(Rejection::from);
            let (name, message) = match Allowance::aside(self.options.function_budget, || catching(described)) {
                Ok(json) => ("Description", json),
                Err(why) => ("NoDescription", format!("the nest cannot be shown: {}", why.reason)),
            };
            function.emit(&Remark { kind, pass, name, location, message });
        }
    }
}
