//! The user's choices, as one immutable value that every stage borrows.

use serde::{Deserialize, Serialize};

/// Everything that a user can set. The plugin's option table fills it in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Run in the default pipelines.
    pub enabled: bool,
    /// `enabled` was given, and is not just the default.
    pub is_switched: bool,
    /// Also before LLVM's inliner.
    pub runs_early: bool,
    /// Regular expressions. If there are any, one must be found in a function's name.
    pub only_functions: Vec<String>,
    /// Patterns for the functions to leave alone.
    pub ignored_functions: Vec<String>,
    /// The printers that the default pipelines run.
    pub prints: Prints,
    /// Without this, nests only get remarks.
    pub generates_code: bool,
    /// Carry out what loop metadata requests.
    pub follows_requests: bool,
    /// The guard may test for overlap.
    pub tests_overlap: bool,
    /// A model may take its loops' `parallel_accesses` in place of such tests. Only requests set this.
    pub trusts_promises: bool,
    /// A single loop with this many instructions is always a candidate.
    pub lone_loop_size: u64,
    /// Value-based dependences.
    pub last_writers_only: bool,
    /// What overrides LLVM's knowledge of the target.
    pub machine: Machine,
    /// These two overrule the switches of the steps that they stand for: see [`Options::settled`].
    pub has_scheduler: bool,
    /// Tile, jam and block after reordering.
    pub post_optimizations: bool,
    /// Transform whatever is legal, and leave the size test out of the guard.
    pub process_unprofitable: bool,
    /// The path of a file of transformation recipes.
    pub recipes: Option<String>,
    /// Where schedules are exported to and imported from.
    pub jscop: Jscop,
    /// Describe each modelled nest in a remark, for `polly-rs report`.
    pub report: bool,
    /// Compute a new iteration order.
    pub reschedule: bool,
    /// Tile for the caches.
    pub tiling: bool,
    /// Tile sizes by position in a band. They replace the computed sizes.
    pub tile_sizes: Vec<u32>,
    /// The size for the positions that `tile_sizes` leaves out.
    pub default_tile_size: Option<u32>,
    /// A second level of tiles.
    pub inner_tiling: InnerTiling,
    /// In place of the computed one.
    pub jam_factor: Option<u32>,
    /// What LLVM's vectorizer is told for parallel loops.
    pub vector_width: Option<u32>,
    /// Fuse or distribute loops whatever the cost.
    pub fusion_strategy: Option<Fusion>,
    /// The same as [`Fusion::Max`], and it wins over `fusion_strategy`.
    pub greedy_fusion: bool,
    /// Run contractions as packed matrix kernels.
    pub matrix_kernels: bool,
    /// Unroll and jam where the cost model expects a gain.
    pub register_tiling: bool,
    /// When the iterations of an independent loop run in lanes, whatever is inside it.
    pub lanes: Lanes,
    /// Give loops over short rows a version for each likely length.
    pub specializes: bool,
    /// Split the ranges of innermost loops, and roll up their bodies.
    pub straightens: bool,
    /// Who makes the vectors.
    pub vectorizer: Vectorizer,
    /// Map accumulators onto the array cells that they end up in.
    pub map_scalars: bool,
    /// Load unchanging bounds, strides and pointers once, in the guard.
    pub hoist_invariant_loads: bool,
    /// Remove iterations whose results are never seen.
    pub remove_dead_code: bool,
    /// Fold what the value analysis decides, before nests are looked at.
    pub optimize_values: bool,
    /// Inline calls that stand in the way of a nest.
    pub inline: bool,
    /// Report every reason for rejecting a region, not only the first.
    pub keep_going: bool,
    /// Simplify the guard and the loops with what is known about the parameters.
    pub use_context: bool,
    /// Have the generated code say on stderr which way each guard went.
    pub trace: bool,
    /// When and how loops run on threads.
    pub threading: Threading,
    /// isl operations allowed for building one region's model. Here and below, 0 is no limit.
    pub model_budget: u64,
    /// isl operations allowed for one region's dependences.
    pub dependence_budget: u64,
    /// isl operations allowed for each later phase of one region.
    pub schedule_budget: u64,
    /// isl operations allowed for one question to the value analysis.
    pub value_budget: u64,
    /// isl operations allowed for one pass over a function, in all.
    pub function_budget: u64,
}

impl Options {
    /// With the switches that stand for several others applied, whatever the order in which they were given.
    #[must_use]
    pub fn settled(self) -> Options {
        Options {
            reschedule: self.reschedule && self.has_scheduler,
            tiling: self.tiling && self.post_optimizations,
            register_tiling: self.register_tiling && self.post_optimizations,
            optimize_values: self.optimize_values && self.generates_code,
            inline: self.inline && self.generates_code,
            follows_requests: self.follows_requests && self.generates_code,
            ..self
        }
    }

    /// `None` leaves fusion to the cost model.
    pub fn fusion(&self) -> Option<Fusion> {
        if self.greedy_fusion { Some(Fusion::Max) } else { self.fusion_strategy }
    }
}

/// A rule for fusion in the place of the cost model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fusion {
    /// Join neighbouring loops wherever that is legal.
    Max,
    /// Keep together only what dependences and scalars tie.
    Min,
}

/// The printers to run in the default pipelines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prints {
    /// `print<polly-detect>`
    pub detect: bool,
    /// `print<polly-scops>`
    pub scops: bool,
    /// `print<polly-dependences>`
    pub dependences: bool,
    /// `print<polly-ast>`
    pub ast: bool,
}

/// What the user knows better than LLVM. Zero asks LLVM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    /// The first data cache.
    pub l1_bytes: u64,
    /// The second.
    pub l2_bytes: u64,
    /// A cache line.
    pub line_bytes: u64,
    /// A vector register.
    pub vector_bits: u64,
}

/// Tiles within tiles.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InnerTiling {
    /// There are inner tiles.
    pub is_on: bool,
    /// By position in a band.
    pub sizes: Vec<u32>,
    /// For the loops that `sizes` leaves out.
    pub default_size: u32,
}

impl InnerTiling {
    /// The inner tile of the loop at `position` in its band, if there are any.
    pub fn size(&self, position: usize) -> Option<i64> {
        self.is_on.then(|| self.sizes.get(position).copied().unwrap_or(self.default_size).into())
    }
}

/// The exchange of models and schedules as JSCoP files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Jscop {
    /// Write a file for each nest.
    pub export: bool,
    /// Take each nest's schedule from its file.
    pub import: bool,
    /// For both; empty for the working directory.
    pub folder: String,
    /// A further suffix of the files' names.
    pub postfix: String,
}

/// Which loops run on threads, and how.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Threading {
    /// Look for loops to run on threads, besides those that the source asks for.
    pub is_automatic: bool,
    /// The same, however little work they have.
    pub is_forced: bool,
    /// The runtime to call.
    pub backend: Backend,
    /// 0 leaves it to the runtime.
    pub threads: u16,
    /// How it divides the iterations.
    pub scheduling: Scheduling,
    /// Iterations that a thread takes at a time; 0 derives it from the trip count.
    pub chunk_size: u32,
}

impl Threading {
    /// Whether any loop is to run on threads unasked.
    pub fn is_wanted(self) -> bool {
        self.is_automatic || self.is_forced
    }
}

/// The OpenMP runtime's interface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Backend {
    /// libgomp.
    #[default]
    Gnu,
    /// libomp.
    Llvm,
}

/// OpenMP's ways of dividing iterations among threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scheduling {
    /// In equal shares.
    Static,
    /// A chunk at a time.
    Dynamic,
    /// In shrinking chunks.
    Guided,
    /// As `OMP_SCHEDULE` says.
    #[default]
    Runtime,
}

/// When a loop runs in lanes without a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lanes {
    /// Not at all.
    Never,
    /// Where that is expected to be fastest.
    Auto,
    /// Wherever it is legal, and rather than through a model.
    Always,
}

/// Who makes the vector code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Vectorizer {
    /// Our own blocks of vectors where they apply, and LLVM elsewhere.
    Best,
    /// LLVM, on loops that we have marked as parallel.
    Llvm,
    /// We neither emit vectors nor mark loops.
    None,
}

impl Options {
    /// Whether the user has chosen any.
    pub fn has_tile_sizes(&self) -> bool {
        !self.tile_sizes.is_empty() || self.default_tile_size.is_some() || self.inner_tiling.is_on
    }

    /// The user's size for the loop at `position` in a band.
    pub fn tile_size(&self, position: usize) -> Option<u32> {
        self.tile_sizes.get(position).copied().or(self.default_tile_size)
    }

    /// Whether loops run in lanes without a model.
    pub fn vectorizes_any_loop(&self) -> bool {
        self.lanes != Lanes::Never
            && self.reschedule
            && self.post_optimizations
            && self.generates_code
            && self.vectorizer == Vectorizer::Best
    }

    /// The same without automatic threads.
    #[must_use]
    pub fn serial(&self) -> Options {
        Options { threading: Threading { is_automatic: false, is_forced: false, ..self.threading }, ..self.clone() }
    }

    /// Tile sizes from the user mean plain tiles of just those sizes.
    pub fn uses_lanes(&self) -> bool {
        self.matrix_kernels && self.tiling && !self.has_tile_sizes() && self.vectorizer == Vectorizer::Best
    }
}

impl Default for Options {
    fn default() -> Self {
        Options {
            enabled: false,
            is_switched: false,
            runs_early: false,
            only_functions: Vec::new(),
            ignored_functions: Vec::new(),
            prints: Prints::default(),
            generates_code: true,
            follows_requests: true,
            tests_overlap: true,
            trusts_promises: false,
            lone_loop_size: 100_000_000,
            last_writers_only: false,
            machine: Machine::default(),
            has_scheduler: true,
            post_optimizations: true,
            process_unprofitable: false,
            recipes: None,
            jscop: Jscop::default(),
            report: false,
            reschedule: true,
            tiling: true,
            tile_sizes: Vec::new(),
            default_tile_size: None,
            inner_tiling: InnerTiling { is_on: false, sizes: Vec::new(), default_size: 16 },
            jam_factor: None,
            vector_width: None,
            fusion_strategy: None,
            greedy_fusion: false,
            matrix_kernels: true,
            register_tiling: true,
            lanes: Lanes::Auto,
            specializes: true,
            straightens: true,
            vectorizer: Vectorizer::Best,
            map_scalars: true,
            hoist_invariant_loads: true,
            remove_dead_code: true,
            optimize_values: true,
            inline: true,
            keep_going: false,
            use_context: true,
            trace: false,
            threading: Threading::default(),
            model_budget: 600_000,
            dependence_budget: 500_000,
            schedule_budget: 600_000,
            value_budget: 200_000,
            function_budget: 600_000,
        }
    }
}
