//! The final program, as plain data: a guard, loops, and for each statement its addresses.

mod bands;
mod constraints;
mod expr;
mod guard;
mod jam;
mod kernel;
mod loops;
mod overflow;
mod print;
pub(crate) mod scans;
mod statements;
mod steady;

pub use crate::Op;
pub use expr::{Expr, fits};
pub use guard::SizeTest;
pub use kernel::{Move, MoveKind, RegisterBlock};

use crate::Result;
use crate::cost::Target;
use crate::model::{ArrayId, Body, Element, LoopId, ParamId, Scop, Slot, StmtId};
use crate::schedule::Tree;
use crate::storage::Storage;
use indexmap::IndexMap;
use std::collections::HashMap;

/// Why the guard tests something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Large enough to gain.
    Size,
    /// Small enough that our own arithmetic cannot overflow.
    Limit,
    /// Loops end, nothing wraps, and no side exit is taken.
    Assumption,
    /// Subscripts stay inside their rows.
    Shape,
    Overlap,
}

/// A run of bytes, from `begin` up to but without `end`.
#[derive(Clone, Debug)]
pub struct Span {
    pub begin: Expr,
    pub end: Expr,
}

/// The bytes that the region touches in each of the rows `first..=last` of a table of pointers.
#[derive(Clone, Debug)]
pub struct RowSpans {
    /// The pointer to row `r` is stored `offset + stride * r` bytes after `table`.
    pub table: ParamId,
    pub offset: Expr,
    pub stride: i64,
    pub first: Expr,
    pub last: Expr,
    /// Relative to a row's pointer.
    pub span: Span,
}

/// One step of the guard. If a test fails, or arithmetic overflows, the original loops run.
#[derive(Clone, Debug)]
pub enum Step {
    /// Makes a parameter available; it is 0 where `when` is false.
    Define {
        param: ParamId,
        when: Expr,
    },
    Derive {
        param: ParamId,
        value: Expr,
    },
    Require {
        test: Expr,
        purpose: Purpose,
    },
    /// Tests that no written span, marked `true`, overlaps any other.
    Inspect {
        rows: Vec<(RowSpans, bool)>,
        others: Vec<(Span, bool)>,
    },
    /// Runs a program whose one statement yields addresses, and tests that `bytes` at none of them are written.
    Scan {
        scop: Box<Scop>,
        program: Box<Program>,
        bytes: i64,
        written: Vec<Span>,
    },
    /// Runs a program whose statements yield lengths. By statement: the node with the length, and its least value.
    Measure {
        scop: Box<Scop>,
        program: Box<Program>,
        least: Vec<(crate::model::NodeId, Expr)>,
    },
    /// Takes one block from the heap for all buffers. It comes last.
    Allocate {
        bytes: Expr,
    },
}

/// Where a temporary is kept.
#[derive(Clone, Debug)]
pub enum Buffer {
    Register(Element),
    Stack {
        bytes: i64,
    },
    /// At this offset in the guard's block.
    Heap {
        offset: Expr,
        /// It lives within one iteration of a threaded loop, so each thread needs its own.
        is_private: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    Pointer(ParamId),
    /// The pointer stored at this offset from a parameter.
    Row(ParamId, Expr),
    Buffer(ArrayId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub anchor: Anchor,
    /// In bytes, and computed with wrapping.
    pub offset: Expr,
}

impl Address {
    /// A statement's address for the instance at `coordinates`.
    #[must_use]
    pub fn at(&self, coordinates: &[Expr]) -> Address {
        let anchor = match &self.anchor {
            Anchor::Row(table, offset) => Anchor::Row(*table, offset.at(coordinates)),
            fixed => fixed.clone(),
        };
        Address { anchor, offset: self.offset.at(coordinates) }
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let row = if let Anchor::Row(_, offset) = &self.anchor { Some(offset) } else { None };
        row.into_iter().chain([&self.offset])
    }
}

/// A statement, ready for code generation. Its coordinates are its counters, then its enclosing tile loops'.
#[derive(Clone, Debug)]
pub struct Code {
    pub body: Body,
    pub loops: Vec<LoopId>,
    pub addresses: HashMap<Slot, Address>,
    /// The values of the body's `Integer` and `Within` nodes.
    pub integers: HashMap<crate::model::NodeId, Expr>,
}

#[derive(Clone, Debug)]
pub struct For {
    /// Its counter is `Expr::Loop(depth)`, and runs from `first` to `last` inclusive.
    pub depth: usize,
    pub first: Expr,
    pub last: Expr,
    pub step: i64,
    pub is_parallel: bool,
    /// Its iterations take turns in one buffer, which they could not do if they ran at the same time.
    pub shares_buffer: bool,
    /// Its iterations are to be shared among threads.
    pub is_threaded: bool,
    /// The temporaries that live within one iteration.
    pub private: Vec<ArrayId>,
    pub label: Option<usize>,
    /// It runs the few iterations that are left beside unrolled copies, and is not worth more code.
    pub is_remainder: bool,
    pub is_tile: bool,
    /// The source loop that it stands for.
    pub source: Option<LoopId>,
    /// Accesses that stay on one cell throughout the loop, which nothing in it reaches by another address.
    pub steady: Vec<(StmtId, Slot)>,
    pub body: Ast,
}

#[derive(Clone, Debug)]
pub enum Ast {
    Block(Vec<Ast>),
    For(Box<For>),
    /// `then` if the condition of every instance in `probe` holds. These instances are not run, and those in `then`
    /// need not test their conditions.
    IfAlways {
        probe: Box<Ast>,
        then: Box<Ast>,
        otherwise: Box<Ast>,
    },
    Move(Box<Move>),
    RegisterBlock(Box<RegisterBlock>),
    If {
        condition: Expr,
        then: Box<Ast>,
        otherwise: Box<Ast>,
    },
    Instance {
        statement: StmtId,
        coordinates: Vec<Expr>,
    },
}

#[derive(Clone, Debug)]
pub struct Program {
    pub guard: Vec<Step>,
    pub buffers: IndexMap<ArrayId, Buffer>,
    pub statements: IndexMap<StmtId, Code>,
    pub ast: Ast,
}

/// A checked schedule and what goes with it.
pub struct Plan<'a> {
    pub scop: &'a Scop,
    pub tree: &'a Tree,
    pub storage: &'a IndexMap<ArrayId, Storage>,
    pub size_test: Option<SizeTest>,
    pub target: Target,
}

impl Plan<'_> {
    pub fn lower(&self) -> Result<Program> {
        let (ast, panels) = loops::generate(self)?;
        let (buffers, heap_bytes) = statements::buffers(self, panels)?;
        let statements = statements::lower(self, &buffers)?;
        let buffers = buffers.into_iter().map(|(array, shape)| (array, shape.buffer)).collect();
        let program = Program { guard: guard::build(self, heap_bytes)?, buffers, statements, ast };
        overflow::check_for_overflow(self.scop, &program)?;
        Ok(program)
    }
}

impl For {
    /// A plain sequential loop.
    fn new(depth: usize, (first, last): (Expr, Expr), body: Ast) -> For {
        let (private, steady) = (Vec::new(), Vec::new());
        let [is_parallel, shares_buffer, is_threaded, is_remainder, is_tile] = [false; 5];
        For {
            depth,
            first,
            last,
            step: 1,
            is_parallel,
            shares_buffer,
            is_threaded,
            private,
            label: None,
            is_remainder,
            is_tile,
            source: None,
            steady,
            body,
        }
    }
}

impl From<For> for Ast {
    fn from(inner: For) -> Ast {
        Ast::For(Box::new(inner))
    }
}

impl Ast {
    fn either(condition: Expr, then: Ast, otherwise: Ast) -> Ast {
        match condition {
            Expr::Const(0) => otherwise,
            Expr::Const(_) => then,
            _ => Ast::If { condition, then: Box::new(then), otherwise: Box::new(otherwise) },
        }
    }

    fn only_if(condition: Expr, then: Ast) -> Ast {
        Ast::either(condition, then, Ast::Block(Vec::new()))
    }

    /// The statement that this node evaluates, whole or in part, and where.
    pub fn instance(&self) -> Option<(StmtId, &[Expr])> {
        match self {
            Ast::Instance { statement, coordinates } => Some((*statement, coordinates)),
            Ast::Move(step) => Some((step.statement, &step.coordinates)),
            _ => None,
        }
    }

    pub fn children(&self) -> Vec<&Ast> {
        match self {
            Ast::Block(parts) => parts.iter().collect(),
            Ast::For(inner) => vec![&inner.body],
            Ast::If { then, otherwise, .. } => vec![then, otherwise],
            Ast::IfAlways { probe, then, otherwise } => vec![probe, then, otherwise],
            Ast::RegisterBlock(block) => vec![&block.copy_in, &block.copy_out],
            Ast::Instance { .. } | Ast::Move(_) => Vec::new(),
        }
    }

    /// This node and everything below it.
    pub fn descendants(&self) -> Vec<&Ast> {
        std::iter::once(self).chain(self.children().into_iter().flat_map(Ast::descendants)).collect()
    }

    /// The expressions of this node alone.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Ast::Block(_) | Ast::IfAlways { .. } => Vec::new(),
            Ast::Move(step) => step.coordinates.iter().collect(),
            Ast::RegisterBlock(block) => {
                [&block.steps, &block.is_in_place].into_iter().chain(block.rows.iter().flatten()).collect()
            }
            Ast::For(inner) => vec![&inner.first, &inner.last],
            Ast::If { condition, .. } => vec![condition],
            Ast::Instance { coordinates, .. } => coordinates.iter().collect(),
        }
    }
}
