//! What happens to new code once the scratch copy has become the function.

use super::planning::catching;
use crate::{addresses, canonical, codegen};
use itertools::Itertools;
use polly_analysis::graph::with_callers;
use polly_llvm::{Analyses, Function, Remark, RemarkKind};

/// The new code is in place by now, and is right at every step of tidying it.
pub(crate) fn finish(function: Function, analyses: Analyses, generated: &[codegen::Generated]) {
    let tidied = catching(|| {
        tidy(function, analyses, generated);
        Ok(())
    });
    if let Err(why) = tidied {
        forget_effects(function);
        analyses.invalidate(function);
        let message = format!("left the new code untidied: {}", why.reason);
        function.emit(&Remark {
            kind: RemarkKind::Missed,
            pass: "polly",
            name: "InternalError",
            location: None,
            message,
        });
    }
}

/// Moves new code out of the way of the old where that helps, and cleans it up.
fn tidy(function: Function, analyses: Analyses, generated: &[codegen::Generated]) {
    let outline = |nest: &codegen::Generated| {
        let home = (!nest.movable.is_empty()).then(|| function.outline(&nest.movable))??;
        nest.attributes.iter().for_each(|attribute| home.add_attribute(attribute));
        Some(home)
    };
    let homes = generated.iter().map(|nest| outline(nest).unwrap_or(function)).collect_vec();
    polly_polyhedral::faults::panic_if_asked("finishing");
    let bodies =
        generated.iter().flat_map(|nest| &nest.threaded).filter_map(|threaded| threaded.outline()).collect_vec();
    homes.iter().chain(&bodies).chain([&function]).for_each(|home| home.avoid_backend_faults());
    analyses.invalidate(function);
    generated.iter().zip(&homes).filter(|(nest, _)| nest.calls_library).for_each(|(_, &home)| forget_effects(home));
    let open = generated.iter().zip(&homes).filter(|(nest, _)| !nest.has_final_addresses).map(|(_, &home)| home);
    let open = open.chain(bodies).collect_vec();
    for &home in homes.iter().chain(&open).unique() {
        canonical::clean_up(home, analyses);
        if open.contains(&home) {
            addresses::run_before_vectorizer(home, analyses);
        }
    }
}

/// A function that now calls the C library no longer has the effects that LLVM inferred, and nor do its callers.
fn forget_effects(function: Function) {
    with_callers(function).into_iter().for_each(Function::forget_effects);
}
