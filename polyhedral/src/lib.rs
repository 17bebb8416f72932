//! The model of a loop nest and everything that works on it. This crate knows isl, and nothing of LLVM.
//!
//! The modules are the stages, each of which imports only from those before it: `docs/architecture.md` has the table.

#![warn(missing_docs)]

pub mod check;
pub mod cost;
pub mod dependence;
pub mod explain;
pub mod lower;
pub mod model;
mod optimize;
pub mod program;
pub mod rewrite;
pub mod schedule;
pub mod search;

pub use model::options::{self, Backend, Fusion, Options, Scheduling, Threading};
pub use model::{Error, Op, Polynomial, Result, Target, Timings, faults, phase};
pub use optimize::{Optimized, Steps, optimize, realize};
pub use polly_isl::Allowance;
