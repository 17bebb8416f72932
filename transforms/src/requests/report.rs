//! Tells the user what became of each request, once however many copies of its loop there are.

use polly_analysis::loop_metadata::Transformation;
use polly_analysis::rejection::Reason;
use polly_llvm::{Function, Location, Remark, RemarkKind};

/// Tells of a fault of ours at once, and returns it in words.
pub(super) fn internal_error(function: Function, location: Option<Location>, reason: &Reason) -> String {
    let (name, message) = (reason.name(), format!("gave up an attempt at a request: {reason}"));
    function.emit(&Remark { kind: RemarkKind::Missed, pass: "polly-loop-transform", name, location, message });
    reason.to_string()
}

#[derive(Default)]
pub(super) struct Reports(Vec<(Transformation, Remark)>);

impl Reports {
    /// `Ok` holds what follows "loop unrolled", and `Err` the reason for a refusal.
    pub fn add(&mut self, location: Option<Location>, request: Transformation, outcome: Result<String, String>) {
        let participle = request.participle();
        let (kind, name, message) = match outcome {
            Ok(how) => (RemarkKind::Passed, "Transformed", format!("loop {participle} {how}").trim_end().to_owned()),
            Err(why) => (RemarkKind::Failure, "FailedRequest", format!("loop not {participle}: {why}")),
        };
        let line = |location: Option<Location>| location.map(|at| (at.file(), at.line()));
        let is_repeat = |(known_request, known): &(Transformation, Remark)| {
            (*known_request, known.kind, line(known.location)) == (request, kind, line(location))
                && (known.message == message || (kind == RemarkKind::Failure && location.is_some()))
        };
        if !self.0.iter().any(is_repeat) {
            self.0.push((request, Remark { kind, pass: "polly-loop-transform", name, location, message }));
        }
    }

    pub fn left_to_llvm(&mut self, location: Option<Location>, request: Transformation) {
        self.add(location, request, Ok("by LLVM's own pass, later in the pipeline".into()));
    }

    pub fn emit(&self, function: Function) {
        self.0.iter().for_each(|(_, remark)| function.emit(remark));
    }
}
