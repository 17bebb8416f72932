//! `-polly-isl-arg`. Our scheduler is not isl's, so only the choice between fusion and distribution carries over.

use polly_polyhedral::{Fusion, Options};

/// The names of isl's options, after `--` and an optional `no-`.
const NAMES: &str = "context gbr closure gbr-only-first bound on-error bernstein-recurse bernstein-triangulate \
    pip-symmetry convex-hull coalesce-bounded-wrapping coalesce-preserve-locals schedule-max-coefficient \
    schedule-max-constant-term schedule-parametric schedule-outer-coincidence schedule-maximize-band-depth \
    schedule-maximize-coincidence schedule-split-scaled schedule-treat-coalescing schedule-separate-components \
    schedule-whole-component schedule-algorithm schedule-carry-self-first schedule-serialize-sccs schedule-fuse \
    tile-scale-tile-loops tile-shift-point-loops ast-iterator-type ast-always-print-block ast-print-outermost-block \
    ast-print-macro-once ast-build-atomic-upper-bound ast-build-prefer-pdiv ast-build-detect-min-max \
    ast-build-exploit-nested-bounds ast-build-group-coscheduled ast-build-separation-bounds ast-build-scale-strides \
    ast-build-allow-else ast-build-allow-or print-stats max-operations";

pub(super) fn isl_argument(options: &mut Options, word: &str) -> Result<(), String> {
    let bare = word.strip_prefix("--").unwrap_or_default();
    match bare {
        "no-schedule-serialize-sccs" | "schedule-fuse=max" => options.fusion_strategy = Some(Fusion::Max),
        "schedule-serialize-sccs" | "schedule-fuse=min" => options.fusion_strategy = Some(Fusion::Min),
        _ => {}
    }
    let name = bare.strip_prefix("no-").unwrap_or(bare).split('=').next();
    let is_known = NAMES.split_whitespace().any(|known| Some(known) == name);
    is_known.then_some(()).ok_or_else(|| "an option of isl, such as --no-schedule-serialize-sccs".into())
}
