//! The final program, as plain data: a guard, buffers, and loops of operations on scalars and vectors.
//!
//! Whoever emits it has nothing left to decide. It can be printed, parsed, verified and interpreted, all without LLVM.

mod algebra;
mod code;
mod expr;
mod guard;
mod interpret;
mod overflow;
mod parse;
mod print;
mod verify;
mod whole;

pub use crate::model::Op;
pub use code::*;
pub use expr::{Expr, fits};
pub use guard::{Purpose, RowSpans, Span, Step};
pub use interpret::{Host, interpret};
pub(crate) use overflow::Ranges;
pub use parse::ParseError;
pub use whole::{BUFFER_ALIGNMENT, Buffer, Program, Space};
