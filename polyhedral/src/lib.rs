//! The model of a loop nest and everything that works on it. This crate knows isl, and nothing of LLVM.

mod break_even;
pub mod checker;
pub mod contraction;
pub mod cost;
pub mod dataflow;
pub mod dependences;
pub mod description;
mod error;
pub mod faults;
pub mod jscop;
mod local_arrays;
pub mod model;
mod operator;
mod optimize;
pub mod options;
mod polynomial;
pub mod program;
pub mod schedule;
pub mod simplify;
pub mod storage;
mod summary;

pub use cost::Target;
pub use error::{Error, Result, phase};
pub use operator::Op;
pub use optimize::{Optimized, Steps, optimize, realize};
pub use options::{Backend, Fusion, Options, Scheduling, Threading};
pub use polly_isl::Allowance;
pub use polynomial::{Polynomial, gcd};
