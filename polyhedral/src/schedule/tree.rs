//! A schedule: loops and sequences, with a statement at each leaf.

use crate::model::{Scop, Statement, StmtId};
use indexmap::IndexMap;
use itertools::Itertools;
use polly_isl::{Aff, PwAff};

/// A linear function of a statement's counters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    pub coefficients: Vec<i64>,
    pub constant: i64,
}

impl Row {
    /// One counter of a statement that has `depth` of them, or with `None` the constant 0.
    pub fn new(depth: usize, counter: Option<usize>) -> Row {
        Row { coefficients: (0..depth).map(|dim| i64::from(Some(dim) == counter)).collect(), constant: 0 }
    }

    pub fn counters(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.coefficients.iter().positions(|&coefficient| coefficient != 0)
    }

    /// The counter, if the row is just that plus a constant.
    pub fn as_counter(&self) -> Option<usize> {
        self.counters().exactly_one().ok().filter(|&counter| self.coefficients[counter] == 1)
    }

    /// The counter that a loop over this row steps through, given a bit for each one that outer loops have fixed.
    pub fn moves(&self, fixed: u32) -> Option<usize> {
        self.counters().rev().find(|counter| fixed >> counter & 1 == 0)
    }

    /// This row plus `factor` times `other`.
    #[must_use]
    pub fn plus(&self, other: &Row, factor: i64) -> Row {
        let coefficients = self.coefficients.iter().zip(&other.coefficients).map(|(own, other)| own + factor * other);
        Row { coefficients: coefficients.collect(), constant: self.constant + factor * other.constant }
    }

    pub fn function(&self) -> PwAff {
        Aff::linear(&self.coefficients, self.constant.into()).to_pw_aff()
    }
}

pub type Rows = IndexMap<StmtId, Row>;

/// The dependences between a loop's iterations, from the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Carries {
    Nothing,
    /// Only the updates of reductions.
    Reduction,
    /// Only dependences that point down the loop body, which vector code keeps.
    Forward,
    Cycle,
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// An instance runs in iteration `floor(row / tile)`.
    pub rows: Rows,
    pub tile: i64,
    pub carries: Carries,
    pub style: Style,
    /// Whoever built the schedule can find the loop again in the program by this.
    pub label: Option<usize>,
    pub body: Tree,
}

/// How a loop is to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Plain,
    /// As copies of its body. A constant must bound its trip count.
    Unrolled,
    Threaded,
    /// One of the three loops of a contraction, over its rows, columns and depths.
    Kernel,
    /// A tile loop whose body relies on which pairs of instances share a tile.
    Block,
}

impl Loop {
    pub fn new(rows: Rows, tile: i64, body: Tree) -> Loop {
        Loop { rows, tile, carries: Carries::Cycle, style: Style::Plain, label: None, body }
    }

    /// Whether no loops but unrolled ones are inside it.
    pub fn is_innermost(&self) -> bool {
        self.body.loops().iter().all(|inner| inner.style == Style::Unrolled)
    }

    pub fn iteration(&self, statement: StmtId) -> PwAff {
        self.rows[&statement].function().floor_div(self.tile.into())
    }
}

#[derive(Clone, Debug)]
pub enum Tree {
    Leaf(StmtId),
    Sequence(Vec<Tree>),
    Loop(Box<Loop>),
}

impl Tree {
    /// The source's own order.
    pub fn source(scop: &Scop) -> Tree {
        fn nest(statements: &[Statement], depth: usize) -> Tree {
            let siblings = statements.chunk_by(|a, b| a.shared_loops(b) > depth);
            Tree::sequence(siblings.map(|group| match group {
                [only] if only.depth() == depth => Tree::Leaf(only.id),
                _ => {
                    let rows = group.iter().map(|statement| (statement.id, Row::new(statement.depth(), Some(depth))));
                    nest(group, depth + 1).inside(rows.collect(), 1)
                }
            }))
        }
        nest(&scop.statements, 0)
    }

    pub fn sequence(parts: impl IntoIterator<Item = Tree>) -> Tree {
        let flat = parts.into_iter().flat_map(Tree::into_parts).collect_vec();
        <[Tree; 1]>::try_from(flat).map_or_else(Tree::Sequence, |[only]| only)
    }

    /// The members of a sequence, or else the tree itself.
    pub fn into_parts(self) -> Vec<Tree> {
        if let Tree::Sequence(parts) = self { parts } else { vec![self] }
    }

    /// This tree as the body of a loop that is not yet known to be parallel.
    #[must_use]
    pub fn inside(self, rows: Rows, tile: i64) -> Tree {
        Tree::Loop(Box::new(Loop::new(rows, tile, self)))
    }

    /// The leaves, in order.
    pub fn statements(&self) -> Vec<StmtId> {
        match self {
            Tree::Leaf(id) => vec![*id],
            Tree::Sequence(parts) => parts.iter().flat_map(Tree::statements).collect(),
            Tree::Loop(inner) => inner.body.statements(),
        }
    }

    /// Every loop, each before those inside it.
    pub fn loops(&self) -> Vec<&Loop> {
        match self {
            Tree::Leaf(_) => Vec::new(),
            Tree::Sequence(parts) => parts.iter().flat_map(Tree::loops).collect(),
            Tree::Loop(inner) => std::iter::once(&**inner).chain(inner.body.loops()).collect(),
        }
    }

    #[must_use]
    pub fn map_loops(self, change: &impl Fn(&mut Loop)) -> Tree {
        match self {
            Tree::Leaf(_) => self,
            Tree::Sequence(parts) => Tree::Sequence(parts.into_iter().map(|part| part.map_loops(change)).collect()),
            Tree::Loop(mut inner) => {
                inner.body = inner.body.map_loops(change);
                change(&mut inner);
                Tree::Loop(inner)
            }
        }
    }

    pub fn has_kernel(&self) -> bool {
        self.loops().iter().any(|inner| inner.style == Style::Kernel)
    }

    pub fn has_loop(&self) -> bool {
        match self {
            Tree::Leaf(_) => false,
            Tree::Sequence(parts) => parts.iter().any(Tree::has_loop),
            Tree::Loop(_) => true,
        }
    }

    /// How many loops two statements share, tile loops aside.
    pub fn shared_depth(&self, a: StmtId, b: StmtId) -> usize {
        self.shared_loops(&[a, b]).iter().filter(|outer| outer.tile == 1).count()
    }

    /// The loops around all of `statements`, outermost first.
    pub fn shared_loops(&self, statements: &[StmtId]) -> Vec<&Loop> {
        match self {
            Tree::Leaf(_) => Vec::new(),
            Tree::Sequence(parts) => parts.iter().flat_map(|part| part.shared_loops(statements)).collect(),
            Tree::Loop(inner) if statements.iter().all(|id| inner.rows.contains_key(id)) => {
                std::iter::once(&**inner).chain(inner.body.shared_loops(statements)).collect()
            }
            Tree::Loop(_) => Vec::new(),
        }
    }
}
