//! The model of a region: a *static control part*, or SCoP.
//!
//! ```text
//! for (i = 0; i < n; i++) {        S0[i]:    t[i] = 0
//!   float t = 0;                   S1[i, j]: t[i] = t[i] + a[i][j]
//!   for (j = 0; j < m; j++)        S2[i]:    out[i] = t[i]
//!     t += a[i * lda + j];
//!   out[i] = t;                    a[r][c] is at a + 4*lda*r + 4*c
//! }
//! ```
//!
//! A statement's *instances* are the points of its domain, an unnamed tuple with one counter for each enclosing
//! loop. The source runs them in the order of their shared counters, then in the order of the statement list.
//! Scalars are arrays too, with a dimension for each loop that they do not outlive, so they pin no order.
//!
//! The model is optimistic: it takes arrays to be disjoint, and different subscripts to name different cells.
//! The guard tests both.

mod access;
mod body;
mod counters;
mod error;
pub mod faults;
mod ids;
mod operator;
pub mod options;
mod polynomial;
mod print;
mod relations;
mod scop;
mod statement;
mod target;
mod timings;

pub use access::{Access, Element, Kind, Slot, Touch};
pub use body::{Body, Errno, Node, OpClass, Operation, Reducer, Write};
pub use counters::counters_used;
pub(crate) use counters::{Extents, counter_mask, extracted};
pub(crate) use error::unless_over_budget;
pub use error::{Error, Result, phase};
pub(crate) use ids::ids;
pub use ids::{ArrayId, InputId, LoopId, NodeId, OpId, ParamId, StmtId, TypeId};
pub use operator::Op;
pub use options::{Fusion, Options};
pub use polynomial::Polynomial;
pub use scop::*;
pub use statement::Statement;
pub use target::Target;
pub use timings::Timings;
