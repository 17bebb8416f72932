//! The one reader of `llvm.loop` metadata. Names here omit the prefix `llvm.loop.`.
//!
//! A loop's ID lists *attributes*. Some request a transformation, and its *followups* list the attributes of the
//! loops that it produces. Malformed attributes read as absent, or as a request with no usable operand.

use std::collections::HashSet;

use polly_llvm::{Block, Context, Loop, Metadata};

/// The copies that a request to unroll and jam makes if it gives no count.
pub const DEFAULT_JAM_COUNT: u32 = 4;

const PREFIX: &str = "llvm.loop.";
/// Marks the loops that we generated and the ones that they fall back to, so that no heuristic takes them up again.
pub const DONE: &str = "polly.done";

/// In the order in which they run when one loop requests several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transformation {
    /// Joins a loop and its next sibling.
    Fuse,
    /// Runs the iterations backwards.
    Reverse,
    /// Shifts an inner loop by a multiple of an outer counter.
    Skew,
    /// Permutes the loops of a nest.
    Interchange,
    /// Cuts a nest into blocks of given sizes.
    Tile,
    /// Keeps a block of a contraction's sums in registers, with or without stages for its operands.
    Block,
    /// Shares the iterations among threads.
    Parallelize,
    /// Splits the body among several loops.
    Distribute,
    /// Runs the iterations side by side, whatever is inside them.
    Lanes,
    /// Also stands for interleaving.
    Vectorize,
    /// Unrolls an outer loop, and joins the copies of its inner one.
    UnrollAndJam,
    /// By a count, or in full.
    Unroll,
}

/// What a loop's attributes say about one transformation, as LLVM's `TransformationMode` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It is left to the heuristics.
    Unspecified,
    /// A heuristic is encouraged.
    Enabled,
    /// Heuristics are off, as after `disable_nonforced` or once it has been done.
    Disabled,
    /// The user asked for it.
    Forced,
    /// The user forbade it.
    Suppressed,
}

impl Transformation {
    /// In the order in which they run.
    pub const ALL: [Transformation; 12] = {
        use Transformation::*;
        [Fuse, Reverse, Skew, Interchange, Tile, Block, Parallelize, Distribute, Lanes, Vectorize, UnrollAndJam, Unroll]
    };

    /// What its attributes' names start with, before the dot.
    pub fn name(self) -> &'static str {
        match self {
            Transformation::Fuse => "fuse",
            Transformation::Reverse => "reverse",
            Transformation::Skew => "skew",
            Transformation::Interchange => "interchange",
            Transformation::Tile => "tile",
            Transformation::Block => "block",
            Transformation::Lanes => "lanes",
            Transformation::Parallelize => "parallelize",
            Transformation::Distribute => "distribute",
            Transformation::Vectorize => "vectorize",
            Transformation::UnrollAndJam => "unroll_and_jam",
            Transformation::Unroll => "unroll",
        }
    }

    /// As in "loop not unrolled".
    pub fn participle(self) -> &'static str {
        match self {
            Transformation::Fuse => "fused",
            Transformation::Reverse => "reversed",
            Transformation::Skew => "skewed",
            Transformation::Interchange => "interchanged",
            Transformation::Tile => "tiled",
            Transformation::Block => "blocked",
            Transformation::Lanes => "run in lanes",
            Transformation::Parallelize => "parallelized",
            Transformation::Distribute => "distributed",
            Transformation::Vectorize => "vectorized",
            Transformation::UnrollAndJam => "unroll-and-jammed",
            Transformation::Unroll => "unrolled",
        }
    }

    fn owns(self, attribute: &str) -> bool {
        let group = attribute.split('.').next();
        group == Some(self.name()) || (self == Transformation::Vectorize && group == Some("interleave"))
    }
}

/// The operands of a loop's ID: its attributes, and its debug locations.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    nodes: Vec<Metadata>,
    /// By node. One question looks up many names, and fetching each from LLVM anew would show in every compile.
    names: Vec<Option<String>>,
}

fn name_of(attribute: Metadata) -> Option<String> {
    let name = attribute.operands().first().copied()??.as_str()?;
    Some(name.strip_prefix(PREFIX).unwrap_or(&name).to_owned())
}

/// A new attribute.
pub fn attribute(context: Context, name: &str, operands: &[Metadata]) -> Metadata {
    context.md_node(&[&[context.md_string(&format!("{PREFIX}{name}"))], operands].concat())
}

impl Attributes {
    fn new(nodes: Vec<Metadata>) -> Attributes {
        Attributes { names: nodes.iter().map(|&node| name_of(node)).collect(), nodes }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().flatten().map(String::as_str)
    }

    /// Empty if the loop has no id.
    pub fn of(of: Loop) -> Attributes {
        of.id().map(Attributes::after_first).unwrap_or_default()
    }

    /// Those on a block's branch, which need no loop analysis to find.
    pub fn of_latch(latch: Block) -> Attributes {
        let id = latch.terminator().and_then(|branch| branch.metadata("llvm.loop"));
        id.map(Attributes::after_first).unwrap_or_default()
    }

    fn after_first(node: Metadata) -> Attributes {
        Attributes::new(node.operands().into_iter().skip(1).flatten().filter(|operand| operand.is_node()).collect())
    }

    /// A fresh loop ID.
    pub fn to_id(&self, context: Context) -> Metadata {
        context.self_referential_node(&self.nodes)
    }

    /// Each attribute with its operands, in order, without the id's reference to itself.
    pub fn nodes(&self) -> &[Metadata] {
        &self.nodes
    }

    fn find(&self, name: &str) -> Option<Metadata> {
        self.names.iter().position(|own| own.as_deref() == Some(name)).map(|at| self.nodes[at])
    }

    /// Names are given without `llvm.loop.`. An attribute that is set to false counts too.
    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The nodes that the attributes of this name list.
    pub fn operands(&self, name: &str) -> Vec<Metadata> {
        let named = self.nodes.iter().zip(&self.names).filter(|(_, own)| own.as_deref() == Some(name));
        named.flat_map(|(&node, _)| Attributes::after_first(node).nodes).collect()
    }

    /// An attribute's operands; `None` if it is absent or one of them is no integer.
    pub fn integers(&self, name: &str) -> Option<Vec<i64>> {
        self.find(name)?.operands().into_iter().skip(1).map(|operand| i64::try_from(operand?.as_int()?).ok()).collect()
    }

    /// The attribute's first operand, if all of them are integers.
    pub fn integer(&self, name: &str) -> Option<i64> {
        self.integers(name)?.first().copied()
    }

    /// An attribute without an operand is true.
    pub fn flag(&self, name: &str) -> Option<bool> {
        Some(self.integers(name)?.first().is_none_or(|&value| value != 0))
    }

    /// Appends those that it lacks. One of the same name with other operands is not replaced: see [`Self::updated`].
    #[must_use]
    pub fn with(mut self, more: impl IntoIterator<Item = Metadata>) -> Attributes {
        for node in more {
            if !self.nodes.contains(&node) {
                self.nodes.push(node);
                self.names.push(name_of(node));
            }
        }
        self
    }

    /// Keeps the debug locations, and the attributes whose names `keep` accepts.
    #[must_use]
    pub fn filter(&self, keep: impl Fn(&str) -> bool) -> Attributes {
        Attributes::new(
            self.nodes.iter().copied().filter(|&node| name_of(node).is_none_or(|name| keep(&name))).collect(),
        )
    }

    /// Without the request for `transformation`, its operands and its followups.
    #[must_use]
    pub fn without(&self, transformation: Transformation) -> Attributes {
        self.filter(|name| !transformation.owns(name))
    }

    /// The attributes that `transformation` gives a loop that plays all of `roles`: those of `followup_all`, then
    /// those of `followup_ROLE`. `None` if there is no such followup.
    pub fn followup(&self, transformation: Transformation, roles: &[&str]) -> Option<Attributes> {
        let lists = ["all"]
            .iter()
            .chain(roles)
            .filter_map(|role| self.find(&format!("{}.followup_{role}", transformation.name())));
        lists.map(Attributes::after_first).reduce(|all, next| all.with(next.nodes))
    }

    /// The attributes of `followup_ROLE` alone.
    pub fn followup_only(&self, transformation: Transformation, role: &str) -> Option<Attributes> {
        self.find(&format!("{}.followup_{role}", transformation.name())).map(Attributes::after_first)
    }

    /// How many steps the longest chain of followups adds to `transformation`, counting no further than `limit`.
    /// A followup that refers to itself reaches any limit.
    pub fn chain_length(&self, transformation: Transformation, limit: usize) -> usize {
        let is_followup = |node: &Metadata| name_of(*node).is_some_and(|name| name.contains(".followup_"));
        let own = self.filter(|name| transformation.owns(name));
        let mut level: HashSet<Metadata> = own.nodes.into_iter().filter(is_followup).collect();
        let mut length = 0;
        while !level.is_empty() && length < limit {
            level =
                level.into_iter().flat_map(|list| Attributes::after_first(list).nodes).filter(is_followup).collect();
            length += 1;
        }
        length
    }

    /// With `newer` in place of what these say about the same things.
    #[must_use]
    pub fn updated(&self, newer: &Attributes) -> Attributes {
        let requested = Transformation::ALL.into_iter().filter(|&each| newer.mode(each) == Mode::Forced);
        requested.fold(self.filter(|name| !newer.has(name)), |kept, each| kept.without(each)).with(newer.nodes.clone())
    }

    /// The one rule for what a loop's attributes say about a transformation.
    pub fn mode(&self, transformation: Transformation) -> Mode {
        use Transformation::*;
        let own = |suffix: &str| format!("{}.{suffix}", transformation.name());
        let stated = match transformation {
            _ if !self.names().any(|name| transformation.owns(name) || name == "isvectorized") => None,
            Unroll | UnrollAndJam
                if self.flag(&own("disable")) == Some(true) || self.integer(&own("count")) == Some(1) =>
            {
                Some(Mode::Suppressed)
            }
            Unroll | UnrollAndJam => {
                let asks = self.has(&own("count"))
                    || ["enable", "full"].iter().any(|flag| self.flag(&own(flag)) == Some(true));
                asks.then_some(Mode::Forced)
            }
            Vectorize => {
                let (width, count) = (self.integer("vectorize.width"), self.integer("interleave.count"));
                let is_scalar = width == Some(1) && count.is_none_or(|count| count == 1);
                match self.flag("vectorize.enable") {
                    Some(false) => Some(Mode::Suppressed),
                    // clang spells `vectorize(disable)` as a width of 1.
                    _ if is_scalar => Some(Mode::Suppressed),
                    _ if self.flag("isvectorized") == Some(true) => Some(Mode::Disabled),
                    Some(true) => Some(Mode::Forced),
                    // Left to LLVM, a width would allow what `exact` forbids.
                    None if self.has("vectorize.exact") && width > Some(1) => Some(Mode::Forced),
                    None => (width > Some(1) || count > Some(1)).then_some(Mode::Enabled),
                }
            }
            _ => match self.flag(&own("enable")) {
                Some(enable) => Some(if enable { Mode::Forced } else { Mode::Suppressed }),
                None => ["sizes", "order", "factor", "stages", "width"]
                    .iter()
                    .any(|operand| self.has(&own(operand)))
                    .then_some(Mode::Forced),
            },
        };
        stated.unwrap_or(if self.flag("disable_nonforced") == Some(true) { Mode::Disabled } else { Mode::Unspecified })
    }

    /// The transformation to carry out next.
    pub fn next_request(&self) -> Option<Transformation> {
        // Asked of every block, and nearly all have nothing but this.
        self.names().find(|&name| name != "mustprogress")?;
        Transformation::ALL.into_iter().find(|&transformation| self.mode(transformation) == Mode::Forced)
    }

    /// Whether it has the mark [`DONE`].
    pub fn is_done(&self) -> bool {
        self.has(DONE)
    }

    /// Whether these are at most hints on how to vectorize or unroll an innermost loop, which can be passed on to
    /// whichever loop ends up innermost.
    pub fn are_hints(&self, is_innermost: bool) -> bool {
        use Transformation::*;
        let is_hint = |transformation| is_innermost && matches!(transformation, Vectorize | Unroll);
        let is_tied = ["disable_nonforced", "unroll.full", "isvectorized"].iter().any(|name| self.has(name));
        let has_chain = self.names().any(|name| name.starts_with("unroll.followup"));
        !is_tied
            && !has_chain
            && Transformation::ALL.into_iter().all(|each| is_hint(each) || self.mode(each) != Mode::Forced)
    }

    /// Whether the loop asks for vectors as `omp simd` does without clauses, so that any vectors will do.
    pub fn is_plain_simd(&self) -> bool {
        let mut own = self.names().filter(|name| Transformation::Vectorize.owns(name));
        self.has("parallel_accesses") && own.all(|name| name == "vectorize.enable")
    }

    /// Those that [`Attributes::are_hints`] speaks of.
    #[must_use]
    pub fn hints(&self) -> Vec<Metadata> {
        let is_hint = |name: String| {
            [Transformation::Vectorize, Transformation::Unroll].iter().any(|each| each.owns(&name))
                || name.starts_with("pipeline.")
                || name == "align"
        };
        self.nodes.iter().copied().filter(|&node| name_of(node).is_some_and(is_hint)).collect()
    }
}

/// Whether the loop's own id has the mark [`DONE`].
pub fn is_done(of: Loop) -> bool {
    Attributes::of(of).is_done()
}
