//! Which functions are left alone, by an option or by an attribute in the source.

use polly_llvm::{Analyses, Function, Remark, RemarkKind};
use polly_polyhedral::Options;
use polly_transforms::loop_ids::mark_done;
use regex_lite::Regex;

/// As in `__attribute__((annotate("polly.skip")))`.
const ANNOTATION: &str = "polly.skip";
/// The attribute that C++ Polly obeys.
const ATTRIBUTE: &str = "polly.skip.fn";

/// The error says what was expected.
pub fn pattern(text: &str) -> Result<Regex, String> {
    Regex::new(text).map_err(|error| format!("a regular expression ({error})"))
}

/// The options that name functions, with their patterns compiled.
pub struct Selection {
    only: Vec<Regex>,
    ignored: Vec<Regex>,
}

fn matches(patterns: &[Regex], function: Function) -> bool {
    let mut names = [|function: Function| Some(function.name()), Function::demangled_name].into_iter();
    !patterns.is_empty()
        && names.any(|name| name(function).is_some_and(|name| patterns.iter().any(|pattern| pattern.is_match(&name))))
}

impl Selection {
    pub fn new(options: &Options) -> Selection {
        let compile = |texts: &[String]| texts.iter().filter_map(|text| pattern(text).ok()).collect();
        Selection { only: compile(&options.only_functions), ignored: compile(&options.ignored_functions) }
    }

    pub fn includes(&self, function: Function) -> bool {
        (self.only.is_empty() || matches(&self.only, function)) && self.why_opted_out(function).is_none()
    }

    fn why_opted_out(&self, function: Function) -> Option<&'static str> {
        let is_annotated = function.has_attribute(ATTRIBUTE) || function.has_annotation(ANNOTATION);
        let by_option = || matches(&self.ignored, function).then_some("-polly-ignore-func names it");
        is_annotated.then_some("the source opts it out").or_else(by_option)
    }

    /// Makes an opt-out stay with the function's loops when they are inlined, and says so.
    pub fn mark_opted_out(&self, function: Function, analyses: Analyses) {
        let Some(why) = self.why_opted_out(function) else { return };
        mark_done(function, analyses);
        let message = format!("function not optimized: {why}");
        function.emit(&Remark { kind: RemarkKind::Missed, pass: "polly", name: "OptedOut", location: None, message });
    }
}
