//! Every option. Parsing, `--help` and docs/options.md all come from here.

use polly_llvm::HostStorage::{Bool, ExternalBool, Int, IntList, Unread};
use polly_polyhedral::{Backend, Fusion, Scheduling};

use super::Kind::{self, Choice, Count, Size, Sizes, Switch};
use super::Spec;
use polly_polyhedral::options::Vectorizer;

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
        name: "polly-opt-fusion",
        kind: Choice(
            &["max", "min"],
            Some(|options, word| options.fusion_strategy = Some(if word == "max" { Fusion::Max } else { Fusion::Min })),
        ),
        host: Unread,
        help: "Fuse loops wherever legal, or distribute them, whatever the cost",
    },
    Spec {
        name: "polly-loopfusion-greedy",
        kind: Switch(Some(|options, on| options.greedy_fusion = on)),
        host: Unread,
        help: "Fuse loops wherever legal, whatever the cost",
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
        name: "polly-run-value-opt",
        kind: Switch(Some(|options, on| options.optimize_values = on)),
        host: Unread,
        help: "Fold the tests, loops and computations that iteration domains decide",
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
        name: "polly-parallel",
        kind: Switch(Some(|options, on| options.threading.is_automatic = on)),
        host: Bool,
        help: "Run loops with enough work on threads; link an OpenMP runtime",
    },
    Spec {
        name: "polly-parallel-force",
        kind: Switch(Some(|options, on| options.threading.is_forced = on)),
        host: Bool,
        help: "Run loops on threads whatever the cost",
    },
    Spec {
        name: "polly-num-threads",
        kind: Count(Some(|options, count| options.threading.threads = count.try_into().unwrap_or(u16::MAX))),
        host: Unread,
        help: "Number of threads; 0 leaves it to the runtime",
    },
    Spec {
        name: "polly-omp-backend",
        kind: Choice(
            &["GNU", "LLVM"],
            Some(|options, word| options.threading.backend = if word == "GNU" { Backend::Gnu } else { Backend::Llvm }),
        ),
        host: Unread,
        help: "OpenMP runtime to call",
    },
    Spec {
        name: "polly-scheduling",
        kind: Choice(
            &["static", "dynamic", "guided", "runtime"],
            Some(|options, word| {
                options.threading.scheduling = match word {
                    "static" => Scheduling::Static,
                    "dynamic" => Scheduling::Dynamic,
                    "guided" => Scheduling::Guided,
                    _ => Scheduling::Runtime,
                }
            }),
        ),
        host: Unread,
        help: "Division of work among threads",
    },
    Spec {
        name: "polly-scheduling-chunksize",
        kind: Count(Some(|options, count| options.threading.chunk_size = count.try_into().unwrap_or(u32::MAX))),
        host: Unread,
        help: "Iterations handed to a thread at a time; 0 derives it from the trip count",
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
    Spec {
        name: "polly-value-computeout",
        kind: Count(Some(|options, count| options.value_budget = count)),
        host: Unread,
        help: "isl operations allowed for one question to the value analysis; 0 is no limit",
    },
    accepted("polly-position", Choice(&["early", "after-loopopt", "before-vectorizer"], None), "Place in the pipeline"),
    Spec {
        name: "polly-vectorizer",
        kind: Choice(
            &["none", "stripmine", "polly"],
            Some(|options, word| {
                options.vectorizer = match word {
                    "none" => Vectorizer::None,
                    "stripmine" => Vectorizer::Llvm,
                    _ => Vectorizer::Best,
                };
            }),
        ),
        host: Unread,
        help: "Leave vectors to LLVM unaided, mark parallel loops for it, or also emit vector kernels, as by default",
    },
    Spec {
        name: "polly-pattern-matching-based-opts",
        kind: Switch(Some(|options, on| options.matrix_kernels = on)),
        host: Unread,
        help: "Run contractions as packed matrix kernels",
    },
    Spec {
        name: "polly-register-tiling",
        kind: Switch(Some(|options, on| options.register_tiling = on)),
        host: Unread,
        help: "Unroll and jam where a gain is expected",
    },
    Spec {
        name: "polly-report",
        kind: Switch(Some(|options, on| options.report = on)),
        host: Unread,
        help: "Describe each modelled nest in a remark, for `polly-rs report`",
    },
    accepted("polly-annotate-metadata-vectorize", Switch(None), "Mark new loops for the vectorizer"),
    // Left to the host, these could start its built-in Polly even without `-polly`.
    Spec {
        name: "polly-export",
        kind: Switch(Some(|options, on| options.jscop.export = on)),
        host: Unread,
        help: "Write each region as a JSCoP file",
    },
    Spec {
        name: "polly-import",
        kind: Switch(Some(|options, on| options.jscop.import = on)),
        host: Unread,
        help: "Take each region's schedule from its JSCoP file",
    },
    Spec {
        name: "polly-import-jscop-dir",
        kind: Kind::Path(|options, path| options.jscop.folder = path),
        host: Unread,
        help: "The folder of JSCoP files, for export too",
    },
    Spec {
        name: "polly-import-jscop-postfix",
        kind: Kind::Path(|options, text| options.jscop.postfix = text),
        host: Unread,
        help: "A further suffix of the names of JSCoP files",
    },
    accepted("polly-dot", Switch(None), "Write regions as Graphviz files"),
    accepted("polly-dot-only", Switch(None), "Write regions as Graphviz files, without instructions"),
    accepted("polly-show", Switch(None), "Show regions in a viewer"),
    accepted("polly-show-only", Switch(None), "Show regions in a viewer, without instructions"),
];
