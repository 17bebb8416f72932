//! What the user is told about a function's nests. It is held back until their fate is certain.

use itertools::Itertools;
use polly_analysis::rejection::Rejection;
use polly_llvm::{Function, Location, Remark, RemarkKind};
use polly_polyhedral::{Optimized, Options};

pub(super) struct Remarks {
    pass: &'static str,
    keep_going: bool,
    list: Vec<Remark>,
}

impl Remarks {
    pub fn new(pass: &'static str, options: &Options) -> Remarks {
        Remarks { pass, keep_going: options.keep_going, list: Vec::new() }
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
        for Rejection { reason, location } in rejections.iter().take(if self.keep_going { usize::MAX } else { 1 }) {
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
        self.add(RemarkKind::Passed, "Optimized", nest, format!("optimized loop nest: {changes}"));
        let tests = optimized.program.guard_summary().into_iter().join(", ");
        if !tests.is_empty() {
            self.add(RemarkKind::Analysis, "Guard", nest, format!("the original loops run unless {tests}"));
        }
    }

    pub fn withdraw_successes(&mut self) {
        self.list.retain(|remark| remark.kind == RemarkKind::Missed);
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
    }
}
