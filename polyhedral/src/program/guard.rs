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
    /// Runs code that notes addresses, and tests that `bytes` at none of them are written.
    Scan {
        code: Code,
        bytes: i64,
        written: Vec<Span>,
    },
    /// Runs code that requires lengths to be at least its arguments.
    Measure {
        code: Code,
        least: Vec<Expr>,
    },
    /// Takes one block from the heap for all buffers. It comes last, and calls nothing for no bytes.
    Allocate {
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
