//! What the user is told about a function's nests. It is held back until their fate is certain.

use itertools::Itertools;
use polly_analysis::rejection::Rejection;
use polly_llvm::{Function, Location, Remark, RemarkKind};
use polly_polyhedral::model::Scop;
use polly_polyhedral::program::Program;
use polly_polyhedral::{Optimized, Options, description};

/// The pass name of descriptions that are meant for a record alone, which `-Rpass-analysis=polly` must not match.
const RECORDED: &str = "nest-description";

pub(super) struct Remarks {
    pass: &'static str,
    options: Options,
    list: Vec<Remark>,
    /// The optimized nests, to be described if anyone listens.
    nests: Vec<(Option<Location>, Scop, Program)>,
}

impl Remarks {
    pub fn new(pass: &'static str, options: &Options) -> Remarks {
        Remarks { pass, options: options.clone(), list: Vec::new(), nests: Vec::new() }
    }

    fn add(&mut self, kind: RemarkKind, name: &'static str, location: Option<Location>, message: String) {
        let is_same = |known: &Remark| {
            (known.location.map(Location::line), &known.message) == (location.map(Location::line), &message)
        };
        // Unswitching leaves several copies of one source loop.
        if !self.list.iter().any(is_same) {
            self.list.push(Remark { kind, pass: self.pass, name, location, message });
        }
    }

    pub fn rejected(&mut self, nest: Option<Location>, rejections: &[Rejection]) {
        for Rejection { reason, location } in
            rejections.iter().take(if self.options.keep_going { usize::MAX } else { 1 })
        {
            let elsewhere = nest.filter(|nest| location.is_some_and(|at| at.line() != nest.line()));
            let which = elsewhere.map(|nest| format!(" at line {}", nest.line())).unwrap_or_default();
            self.add(
                RemarkKind::Missed,
                reason.name(),
                location.or(nest),
                format!("loop nest{which} not optimized: {reason}"),
            );
        }
    }

    pub fn optimized(&mut self, nest: Option<Location>, optimized: &Optimized) {
        let changes = if optimized.changes.is_empty() {
            "regenerated in the same order".into()
        } else {
            optimized.changes.join("; ")
        };
        let known = self.list.len();
        self.add(RemarkKind::Passed, "Optimized", nest, format!("optimized loop nest: {changes}"));
        if self.list.len() > known {
            self.nests.push((nest, optimized.scop.clone(), optimized.program.clone()));
        }
        let tests = optimized.program.guard_summary().into_iter().join(", ");
        if !tests.is_empty() {
            self.add(RemarkKind::Analysis, "Guard", nest, format!("the original loops run unless {tests}"));
        }
    }

    pub fn withdraw_successes(&mut self) {
        self.list.retain(|remark| remark.kind == RemarkKind::Missed);
        self.nests.clear();
    }

    pub fn withdraw_failures(&mut self) {
        self.list.retain(|remark| remark.kind != RemarkKind::Missed || remark.name == "InternalError");
    }

    pub fn emit(&self, function: Function) {
        // Beside an optimized nest, unswitching may have left a copy of it for empty inner loops.
        let improved = self
            .list
            .iter()
            .filter(|remark| remark.kind == RemarkKind::Passed)
            .map(|remark| remark.location)
            .collect_vec();
        let is_noise = |remark: &&Remark| {
            remark.name == "Unprofitable" && remark.location.is_some() && improved.contains(&remark.location)
        };
        self.list.iter().filter(|remark| !is_noise(remark)).for_each(|remark| function.emit(remark));
        self.describe(function);
    }

    /// Emits what `polly-rs report` draws. The code is final by now, so this cannot change it.
    fn describe(&self, function: Function) {
        let (kind, pass) = (RemarkKind::Analysis, if self.options.report { "polly-report" } else { RECORDED });
        // A record takes every kind of remark, and a `-Rpass` switch only one.
        let is_recorded =
            || [RemarkKind::Passed, RemarkKind::Missed].iter().all(|&k| function.remarks_enabled(k, pass));
        if self.nests.is_empty() || !function.remarks_enabled(kind, pass) || !(self.options.report || is_recorded()) {
            return;
        }
        for &(location, ref scop, ref program) in &self.nests {
            let described = || description::describe(scop, program, &self.options).map_err(|error| vec![error.into()]);
            let (name, message) = match super::catching(described) {
                Ok(json) => ("Description", json),
                Err(why) => ("NoDescription", format!("the nest cannot be shown: {}", why[0].reason)),
            };
            function.emit(&Remark { kind, pass, name, location, message });
        }
    }
}
