//! The run-time test that stands between the new loops and the original ones.

use super::code::Code;
use super::expr::Expr;
use crate::model::{Op, ParamId};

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
    /// What is written shares no byte with anything else.
    Overlap,
}

/// A run of bytes, from `begin` up to but without `end`.
#[derive(Clone, Debug)]
pub struct Span {
    /// The first byte.
    pub begin: Expr,
    /// The byte after the last.
    pub end: Expr,
}

/// The bytes that the region touches in each of the rows `first..=last` of a table of pointers.
#[derive(Clone, Debug)]
pub struct RowSpans {
    /// The pointer to row `r` is stored `offset + stride * r` bytes after `table`.
    pub table: ParamId,
    /// In bytes.
    pub offset: Expr,
    /// In bytes.
    pub stride: i64,
    /// The first row.
    pub first: Expr,
    /// The last, which is before the first if there are none.
    pub last: Expr,
    /// Relative to a row's pointer.
    pub span: Span,
}

/// One step of the guard. If a test fails, or arithmetic overflows, the original loops run.
#[derive(Clone, Debug)]
pub enum Step {
    /// Makes a parameter available; it is 0 where `when` is false.
    Define {
        /// Which one.
        param: ParamId,
        /// Whether the source gets to load it.
        when: Expr,
    },
    /// Computes a parameter from others.
    Derive {
        /// Which one.
        param: ParamId,
        /// In terms of those that are defined.
        value: Expr,
    },
    /// Goes on only if a test holds.
    Require {
        /// A truth value.
        test: Expr,
        /// For remarks.
        purpose: Purpose,
    },
    /// Tests that no written span, marked `true`, overlaps any other.
    Inspect {
        /// The spans behind tables of pointers.
        rows: Vec<(RowSpans, bool)>,
        /// Those of flat arrays.
        others: Vec<(Span, bool)>,
    },
    /// Runs code that notes addresses, and tests that `bytes` at none of them are written.
    Scan {
        /// It has an [`Inst::Note`](super::Inst::Note) for each address.
        code: Code,
        /// The size of what is read at each.
        bytes: i64,
        /// What must stay clear of them.
        written: Vec<Span>,
    },
    /// Runs code that requires lengths to be at least its arguments.
    Measure {
        /// It has an [`Inst::Require`](super::Inst::Require) for each length.
        code: Code,
        /// Its arguments.
        least: Vec<Expr>,
    },
    /// Takes one block from the heap for all buffers. It comes last, and calls nothing for no bytes.
    Allocate {
        /// With room for alignment.
        bytes: Expr,
    },
}

impl Span {
    /// These bytes as offsets from `pointer`.
    pub(crate) fn after(&self, pointer: ParamId) -> Span {
        let base = Expr::Param(pointer);
        Span { begin: base.with(Op::Add, &self.begin), end: base.with(Op::Add, &self.end) }
    }
}
