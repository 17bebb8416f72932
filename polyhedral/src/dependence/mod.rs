//! Which instances must keep their order, and which write each read sees.

pub mod dataflow;
mod pairs;

pub(crate) use pairs::in_source_order;
pub use pairs::{Dependence, Kind, compute, to_last_writers};
