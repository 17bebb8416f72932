//! A schedule: loops and sequences, with a statement at each leaf.

use super::rows::{Row, Rows};
use crate::model::{Element, NodeId, Scop, Statement, StmtId};
use itertools::Itertools;
use polly_isl::PwAff;

/// The dependences between a loop's iterations, from the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Carries {
    /// They are independent.
    Nothing,
    /// Only the updates of reductions.
    Reduction,
    /// Only dependences that point down the loop body, which vector code keeps.
    Forward,
    /// Anything else, such as a recurrence.
    Cycle,
}

/// One loop. Being a block, having stages and running on threads are independent of each other.
#[derive(Clone, Debug)]
pub struct Loop {
    /// An instance runs in iteration `floor(row / tile)`.
    pub rows: Rows,
    /// 1 for a loop over points.
    pub tile: i64,
    /// What ties its iterations together, or for a loop over tiles the values of its rows.
    pub carries: Carries,
    /// In a block, what ties together the copies that share one of its iterations.
    pub between_copies: Carries,
    /// Its body relies on which instances share a tile. Other tiles only group them, and order nothing.
    pub is_exact: bool,
    /// Its iterations are shared among threads. If it carries something, it forms a wavefront with the loop in it.
    pub is_threaded: bool,
    /// The points of each tile run in lockstep, and have no loop of their own.
    pub block: Option<Block>,
    /// What is filled at the start of each iteration.
    pub stages: Vec<Stage>,
    /// Whoever built the schedule can find the loop again in the program by this.
    pub label: Option<usize>,
    /// What one iteration runs.
    pub body: Tree,
}

/// `lanes * copies` neighbouring iterations that go through the loops inside them together. Each keeps its own order,
/// so sums keep their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// The iterations in one vector; 1 for plain unroll-and-jam.
    pub lanes: i64,
    /// The vectors, or scalars, side by side.
    pub copies: i64,
    /// How many iterations of the innermost loop are taken at a time.
    pub steps: i64,
    /// What becomes of the iterations that not all of the block has.
    pub edge: Edge,
}

/// How a block runs where the domain cuts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// One instance after another.
    Scalar,
    /// In vectors, with idle lanes.
    Masked,
}

/// Expressions that are computed ahead into a buffer, in the order in which a block will read them.
#[derive(Clone, Debug)]
pub struct Stage {
    /// The one statement inside the loop.
    pub statement: StmtId,
    /// Its nodes that the buffer holds.
    pub values: Vec<(NodeId, Element)>,
    /// The counter of the block whose cells lie side by side.
    pub axis: usize,
    /// The counter of the loop inside that block.
    pub depth: usize,
    /// While no loop of the statement is longer than this, the stage is skipped and its values are computed in place.
    pub small: i64,
}

impl Block {
    /// Plain unroll-and-jam.
    pub fn jam(copies: i64) -> Block {
        Block { lanes: 1, copies, steps: 1, edge: Edge::Scalar }
    }

    /// The iterations that it spans.
    pub fn size(self) -> i64 {
        self.lanes * self.copies
    }
}

impl Loop {
    /// A plain loop, about which nothing is known.
    pub fn new(rows: Rows, tile: i64, body: Tree) -> Loop {
        let (carries, between_copies, stages) = (Carries::Cycle, Carries::Cycle, Vec::new());
        let [is_exact, is_threaded] = [false; 2];
        Loop { rows, tile, carries, between_copies, is_exact, is_threaded, block: None, stages, label: None, body }
    }

    /// This loop as a block.
    #[must_use]
    pub fn as_block(self, block: Block) -> Loop {
        Loop { tile: block.size(), block: Some(block), ..self }
    }

    /// This loop around `body`, whose statements are among its own.
    #[must_use]
    pub(crate) fn around(&self, body: Tree) -> Loop {
        let rows = body.statements().into_iter().map(|id| (id, self.rows[&id].clone())).collect();
        Loop { rows, body, stages: self.stages.clone(), ..*self }
    }

    /// This loop without its body, as part of a path.
    #[must_use]
    pub(crate) fn alone(&self) -> Loop {
        Loop { rows: self.rows.clone(), body: Tree::Sequence(Vec::new()), stages: self.stages.clone(), ..*self }
    }

    /// Whether it is nothing but a loop over points or tiles.
    pub(crate) fn is_plain(&self) -> bool {
        !self.is_exact && !self.is_threaded && self.block.is_none() && self.stages.is_empty()
    }

    /// The loop with which this one can form a wavefront. Both only group their points, so their order is free.
    pub(crate) fn second_of_wavefront(&self) -> Option<&Loop> {
        let Tree::Loop(inner) = &self.body else { return None };
        let groups = |own: &Loop| own.tile > 1 && !own.is_exact && own.block.is_none() && own.stages.is_empty();
        (self.carries != Carries::Nothing && groups(self) && groups(inner)).then_some(inner)
    }

    /// Whether it is a block of vectors.
    pub(crate) fn has_lanes(&self) -> bool {
        self.block.is_some_and(|block| block.lanes > 1)
    }

    /// Whether it runs over the points of one block. Only the expansions of a schedule have such loops.
    pub(crate) fn is_within_block(&self) -> bool {
        self.block.is_some() && self.tile == 1
    }

    /// Whether no loops are inside it, but for those over the points of a block.
    pub fn is_innermost(&self) -> bool {
        self.body.loops().iter().all(|inner| inner.is_within_block())
    }

    /// The iteration in which each instance of `statement` runs.
    pub fn iteration(&self, statement: StmtId) -> PwAff {
        self.rows[&statement].function().floor_div(self.tile.into())
    }
}

/// A schedule, or a part of one.
#[derive(Clone, Debug)]
pub enum Tree {
    /// One instance of a statement.
    Leaf(StmtId),
    /// One after another.
    Sequence(Vec<Tree>),
    /// A loop around more.
    Loop(Box<Loop>),
}

impl Tree {
    /// Whether some loop runs on threads.
    pub fn has_threads(&self) -> bool {
        self.loops().iter().any(|each| each.is_threaded)
    }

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

    /// The parts in order, with nested sequences flattened.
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

    /// This tree with `change` applied to each loop, after those inside it.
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

    /// Whether it has a block of vectors.
    pub fn has_lanes(&self) -> bool {
        self.loops().iter().any(|inner| inner.has_lanes())
    }

    /// Whether there is any loop in it.
    pub fn has_loop(&self) -> bool {
        match self {
            Tree::Leaf(_) => false,
            Tree::Sequence(parts) => parts.iter().any(Tree::has_loop),
            Tree::Loop(_) => true,
        }
    }

    /// How many loops two statements share, tile loops aside.
    pub fn shared_depth(&self, a: StmtId, b: StmtId) -> usize {
        self.shared_loops(&[a, b]).iter().filter(|outer| outer.tile == 1 || outer.block.is_some()).count()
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

impl From<Loop> for Tree {
    fn from(inner: Loop) -> Tree {
        Tree::Loop(Box::new(inner))
    }
}
