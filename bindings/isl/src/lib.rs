//! Safe, owning wrappers for the parts of isl that we use, and operation budgets.
//!
//! Methods carry isl's names and borrow their arguments. A failed operation gives a *failed object*, which
//! spreads through later operations as a NaN does. Every question about an object returns a `Result`, so a
//! failure is never read as "false" or "empty", and [`with_budget`] reports one that nobody asked about.
//!
//! Each thread has its own isl context, and objects cannot leave their thread.

#![warn(missing_docs)]

#[macro_use]
mod bind;
mod affine;
mod ast;
mod context;
mod flow;
mod handles;
mod sets;

pub use ast::{AstBuild, AstExpr, AstNode, AstOp, ExprView, LoopType, NodeView, Schedule};
pub use context::{Allowance, Error, Result, spent, version, with_budget};
pub use flow::{Flow, last_writers};
pub use handles::{Aff, BasicSet, Dim, Map, PwAff, Set, Val};
