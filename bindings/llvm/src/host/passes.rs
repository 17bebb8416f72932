//! Adding passes to the host's pipelines.

use std::collections::HashSet;

use crate::ffi::{self, RawPass};
use crate::handles::{Analyses, Function, PassBuilder, Ptr};
use crate::mirrors::{Level, Position};

impl Level {
    /// If so, the front end's raw output need not be expected beyond the start.
    pub fn in_default_pipeline(self) -> bool {
        self != Level::Explicit
    }
}

impl PassBuilder {
    /// Makes `name` available in `-passes=`, at module level and inside `function(...)`.
    pub fn register_pass(self, name: &'static str, body: impl Fn(Function, Analyses, Level) -> bool + 'static) {
        unsafe { ffi::prs_register_pass(self, raw_pass(name, body)) }
    }

    /// Runs a pass in the default pipelines, except at -O0.
    pub fn add_pass(
        self,
        at: Position,
        name: &'static str,
        body: impl Fn(Function, Analyses, Level) -> bool + 'static,
    ) {
        unsafe { ffi::prs_add_pass(self, at, raw_pass(name, body)) }
    }
}

fn raw_pass<F: Fn(Function, Analyses, Level) -> bool>(name: &'static str, body: F) -> RawPass {
    RawPass { name: name.into(), body: Box::into_raw(Box::new(body)).cast(), run: run::<F> }
}

unsafe extern "C" fn run<F>(body: Ptr, function: Function, analyses: Analyses, level: Level) -> bool
where
    F: Fn(Function, Analyses, Level) -> bool,
{
    // Not every host installs the instrumentation that skips these.
    if function.has_attribute("optnone") {
        return false;
    }
    let attributes = unsafe { ffi::prs_attributes_identity(function) };
    let changed = unsafe { (*body.cast::<F>())(function, analyses, level) };
    if attributes != unsafe { ffi::prs_attributes_identity(function) } {
        invalidate_callers(function, analyses);
        return true;
    }
    changed
}

/// What is cached about direct and indirect callers may rest on attributes that are gone.
fn invalidate_callers(function: Function, analyses: Analyses) {
    let mut seen = HashSet::from([function]);
    let mut work = vec![function];
    while let Some(callee) = work.pop() {
        for caller in callee.callers().into_iter().map(|call| call.block().function()) {
            if seen.insert(caller) {
                analyses.invalidate(caller);
                work.push(caller);
            }
        }
    }
}
