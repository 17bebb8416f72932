//! Every option. Parsing, `--help` and docs/options.md all come from here.

use polly_llvm::HostStorage::{Bool, ExternalBool, Int, IntList, Unread};

use super::Kind::{self, Choice, Count, Size, Sizes, Switch};
use super::Spec;

/// An option of C++ Polly that existing build files pass, and that is only validated.
const fn accepted(name: &'static str, kind: Kind, help: &'static str) -> Spec {
    Spec { name, kind, host: Unread, help }
}

/// `host` must be `Unread` unless the type of C++ Polly's option is known: lit-tests/plugin/adopt.ll checks each.
pub static TABLE: &[Spec] = &[
    Spec {
        name: "polly",
        kind: Switch(Some(|options, on| options.enabled = on)),
        host: Bool,
        help: "Optimize loop nests in the default pipelines",
    },
    Spec {
        name: "polly-process-unprofitable",
        kind: Switch(Some(|options, on| options.process_unprofitable = on)),
        host: ExternalBool,
        help: "Transform whatever is legal, even where no gain is expected",
    },
    Spec {
        name: "polly-recipes",
        kind: Kind::Path(|options, path| options.recipes = Some(path)),
        host: Unread,
        help: "Transform the loops that this file names, in the way that it says",
    },
    Spec {
        name: "polly-reschedule",
        kind: Switch(Some(|options, on| options.reschedule = on)),
        host: Bool,
        help: "Compute a new iteration order",
    },
    Spec {
        name: "polly-tiling",
        kind: Switch(Some(|options, on| options.tiling = on)),
        host: Bool,
        help: "Tile for the caches",
    },
    Spec {
        name: "polly-tile-sizes",
        kind: Sizes(Some(|options, sizes| options.tile_sizes = sizes)),
        host: IntList,
        help: "Tile sizes from the outermost loop inwards, in place of the computed ones",
    },
    Spec {
        name: "polly-default-tile-size",
        kind: Size(Some(|options, size| options.default_tile_size = Some(size))),
        host: Int,
        help: "The tile size for loops that the list of sizes leaves out",
    },
    Spec {
        name: "polly-enable-delicm",
        kind: Switch(Some(|options, on| options.map_scalars = on)),
        host: Bool,
        help: "Map accumulators onto the array cells that they end up in",
    },
    Spec {
        name: "polly-invariant-load-hoisting",
        kind: Switch(Some(|options, on| options.hoist_invariant_loads = on)),
        host: ExternalBool,
        help: "Load unchanging bounds, strides and pointers once, before the nest",
    },
    Spec {
        name: "polly-run-dce",
        kind: Switch(Some(|options, on| options.remove_dead_code = on)),
        host: Bool,
        help: "Remove iterations whose results are never used",
    },
    Spec {
        name: "polly-run-inliner",
        kind: Switch(Some(|options, on| options.inline = on)),
        host: Bool,
        help: "Inline calls that stand in the way of a nest",
    },
    Spec {
        name: "polly-detect-keep-going",
        kind: Switch(Some(|options, on| options.keep_going = on)),
        host: Bool,
        help: "Report every reason for rejecting a region, not only the first",
    },
    Spec {
        name: "polly-ast-use-context",
        kind: Switch(Some(|options, on| options.use_context = on)),
        host: Bool,
        help: "Simplify new loops with what is known about the parameters",
    },
    Spec {
        name: "polly-trace",
        kind: Switch(Some(|options, on| options.trace = on)),
        host: Unread,
        help: "Make the program say on stderr whether each guard chose the optimized loops",
    },
    Spec {
        name: "polly-analysis-computeout",
        kind: Count(Some(|options, count| options.model_budget = count)),
        host: Int,
        help: "isl operations allowed for a region's model; 0 is no limit",
    },
    Spec {
        name: "polly-dependences-computeout",
        kind: Count(Some(|options, count| options.dependence_budget = count)),
        host: Int,
        help: "isl operations allowed for a region's dependences; 0 is no limit",
    },
    Spec {
        name: "polly-schedule-computeout",
        kind: Count(Some(|options, count| options.schedule_budget = count)),
        host: Int,
        help: "isl operations allowed for each later phase of a region; 0 is no limit",
    },
    accepted("polly-position", Choice(&["early", "after-loopopt", "before-vectorizer"], None), "Place in the pipeline"),
    accepted("polly-vectorizer", Choice(&["none", "stripmine", "polly"], None), "Preparation for the vectorizer"),
    accepted("polly-opt-fusion", Choice(&["max", "min"], None), "Fusion strategy"),
    accepted("polly-loopfusion-greedy", Switch(None), "Fuse loops wherever legal"),
    accepted("polly-parallel", Switch(None), "Run loops on several threads"),
    accepted("polly-parallel-force", Switch(None), "Use threads whatever the cost"),
    accepted("polly-num-threads", Count(None), "Number of threads"),
    accepted("polly-omp-backend", Choice(&["GNU", "LLVM"], None), "OpenMP runtime"),
    accepted(
        "polly-scheduling",
        Choice(&["static", "dynamic", "guided", "runtime"], None),
        "Division of work among threads",
    ),
    accepted("polly-scheduling-chunksize", Count(None), "Iterations handed to a thread at a time"),
    accepted("polly-report", Switch(None), "List the optimized regions"),
    accepted("polly-annotate-metadata-vectorize", Switch(None), "Mark new loops for the vectorizer"),
    // Left to the host, these could start its built-in Polly even without `-polly`.
    accepted("polly-export", Switch(None), "Write JSCoP files"),
    accepted("polly-import", Switch(None), "Read JSCoP files"),
    accepted("polly-dot", Switch(None), "Write regions as Graphviz files"),
    accepted("polly-dot-only", Switch(None), "Write regions as Graphviz files, without instructions"),
    accepted("polly-show", Switch(None), "Show regions in a viewer"),
    accepted("polly-show-only", Switch(None), "Show regions in a viewer, without instructions"),
];
