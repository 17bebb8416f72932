//! One recipe: the loop that it selects, and the steps to take there.

use std::fmt;

use itertools::Itertools;

/// How `interchange` names loops, which is all that the versions of the format differ in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Naming {
    /// Version 1: also by letters, and by the variables that debug info gives.
    Loose,
    /// Version 2.
    ByDepth,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Recipe {
    /// In the file of recipes.
    pub line: usize,
    pub selector: Selector,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Selector {
    /// `[2, 1]` is the first loop inside the function's second.
    Position {
        /// Only the module that is compiled from this file is meant.
        file: Option<String>,
        function: String,
        path: Vec<u32>,
    },
    Line {
        file: String,
        line: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Fuse,
    Reverse,
    Skew(i32),
    /// Names or numbers of loops.
    Interchange(Vec<String>),
    Tile(Vec<u32>),
    Parallelize,
    /// For the loop, and then for those inside it.
    Jam(Vec<u32>),
    /// Rows and columns, or none for those that suit the target.
    Block(Vec<u32>),
    /// The rows, columns and depths of a tile, or none.
    Stage(Vec<u32>),
    /// Without a number, the best.
    Lanes(Option<u32>),
    Distribute,
    /// Without a width, the vectorizer chooses.
    Vectorize(Option<u32>),
    Interleave(u32),
    /// Without a count, in full.
    Unroll(Option<u32>),
}

impl Step {
    /// Whether, on a nest, it goes to the innermost loops.
    pub fn is_inner(&self) -> bool {
        self.is_vector() || matches!(self, Step::Distribute | Step::Unroll(_))
    }

    pub fn is_block(&self) -> bool {
        matches!(self, Step::Block(_) | Step::Stage(_))
    }

    pub fn is_vector(&self) -> bool {
        matches!(self, Step::Vectorize(_) | Step::Interleave(_))
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Selector::Position { file, function, path } => {
                write!(f, "{} {}", file.iter().chain([function]).join(":"), path.iter().join("."))
            }
            Selector::Line { file, line } => write!(f, "{file}:{line}"),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Step::Fuse => write!(f, "fuse"),
            Step::Reverse => write!(f, "reverse"),
            Step::Skew(factor) => write!(f, "skew({factor})"),
            Step::Interchange(loops) => write!(f, "interchange({})", loops.join(",")),
            Step::Tile(sizes) => write!(f, "tile({})", sizes.iter().join(",")),
            Step::Parallelize => write!(f, "parallelize"),
            Step::Jam(counts) => write!(f, "jam({})", counts.iter().join(",")),
            Step::Block(sizes) if sizes.is_empty() => write!(f, "block"),
            Step::Block(sizes) => write!(f, "block({})", sizes.iter().join(",")),
            Step::Stage(sizes) if sizes.is_empty() => write!(f, "stage"),
            Step::Stage(sizes) => write!(f, "stage({})", sizes.iter().join(",")),
            Step::Lanes(None) => write!(f, "lanes"),
            Step::Lanes(Some(lanes)) => write!(f, "lanes({lanes})"),
            Step::Distribute => write!(f, "distribute"),
            Step::Vectorize(None) => write!(f, "vectorize"),
            Step::Vectorize(Some(width)) => write!(f, "vectorize({width})"),
            Step::Interleave(count) => write!(f, "interleave({count})"),
            Step::Unroll(None) => write!(f, "unroll(full)"),
            Step::Unroll(Some(count)) => write!(f, "unroll({count})"),
        }
    }
}
