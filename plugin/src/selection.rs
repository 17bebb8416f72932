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

fn matches(patterns: &[String], function: Function) -> bool {
    let is_found = |pattern: Regex| {
        function.demangled_name().into_iter().chain([function.name()]).any(|name| pattern.is_match(&name))
    };
    patterns.iter().filter_map(|text| pattern(text).ok()).any(is_found)
}

fn why_opted_out(function: Function, options: &Options) -> Option<&'static str> {
    let is_annotated = function.has_attribute(ATTRIBUTE) || function.has_annotation(ANNOTATION);
    let by_option = || matches(&options.ignored_functions, function).then_some("-polly-ignore-func names it");
    is_annotated.then_some("the source opts it out").or_else(by_option)
}

pub fn is_selected(function: Function, options: &Options) -> bool {
    let is_named = options.only_functions.is_empty() || matches(&options.only_functions, function);
    is_named && why_opted_out(function, options).is_none()
}

/// Makes an opt-out stay with the function's loops when they are inlined, and says so.
pub fn mark_opted_out(function: Function, analyses: Analyses, options: &Options) {
    let Some(why) = why_opted_out(function, options) else { return };
    mark_done(function, analyses);
    let message = format!("function not optimized: {why}");
    function.emit(&Remark { kind: RemarkKind::Missed, pass: "polly", name: "OptedOut", location: None, message });
}
