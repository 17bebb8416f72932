//! Writes loop metadata. The analysis crate only reads it.

use polly_analysis::loop_metadata::{Attributes, DONE, attribute, is_done};
use polly_llvm::{Analyses, Context, Function, Loop, Metadata};

/// Gives a loop a fresh ID with exactly these attributes.
pub(crate) fn set_attributes(of: Loop, attributes: &Attributes) {
    of.set_id(attributes.to_id(of.header().function().context()));
}

/// The ID of a loop of our own that has no source.
pub(crate) fn done_id(context: Context) -> Metadata {
    Attributes::default().with([attribute(context, DONE, &[])]).to_id(context)
}

/// Keeps every automatic transformation of ours away from the function's loops, wherever they are inlined.
pub fn mark_done(function: Function, analyses: Analyses) {
    for of in analyses.loops(function).all().into_iter().filter(|&of| !is_done(of)) {
        set_attributes(of, &Attributes::of(of).with([attribute(function.context(), DONE, &[])]));
    }
}
