//! Which request comes next.

use polly_analysis::loop_metadata::Transformation::{Distribute, Unroll, Vectorize};
use polly_analysis::loop_metadata::{Attributes, Transformation};
use polly_llvm::{Analyses, Function, Loop};

/// With `has_later_passes`, passes over the requests that LLVM's pipeline will meet by itself.
pub(super) fn next(function: Function, analyses: Analyses, has_later_passes: bool) -> Option<(Loop, Transformation)> {
    analyses.loops(function).top_level().into_iter().find_map(|of| next_in(of, has_later_passes))
}

fn next_in(of: Loop, may_leave: bool) -> Option<(Loop, Transformation)> {
    let attributes = Attributes::of(of);
    let inside = |may_leave| of.sub_loops().into_iter().find_map(|inner| next_in(inner, may_leave));
    match attributes.next_request() {
        None => inside(may_leave),
        Some(Unroll) if may_leave && is_plain(&attributes, Unroll) => inside(true),
        Some(Vectorize) if may_leave && is_plain(&attributes, Vectorize) => inside(false),
        Some(request @ (Distribute | Vectorize | Unroll)) => inside(false).or(Some((of, request))),
        // These rearrange the loops inside, so they need them as they were written.
        Some(request) => Some((of, request)),
    }
}

/// A last step that means just what it means to LLVM. Left to LLVM's own passes, it gives the same result bits as
/// without us, and a loop that is only to be unrolled is still vectorized first.
fn is_plain(attributes: &Attributes, request: Transformation) -> bool {
    attributes.chain_length(request, 1) == 0
        && attributes.without(request).next_request().is_none()
        && !(request == Vectorize && attributes.has("vectorize.exact"))
}
