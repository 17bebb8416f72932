//! Proposes a new order for the instances. Nothing here is trusted: the checker has the last word.

mod break_even;
mod contraction;
pub mod directed;
mod edges;
mod fuse;
mod jam;
mod nest;
mod registers;
mod rows;
mod threads;
mod thresholds;
mod time;
mod updates;
mod variant;
mod wishes;

pub(crate) use break_even::break_even;
pub(crate) use edges::Edges;
pub(crate) use fuse::obeys_fusion_option;
pub(crate) use variant::Candidate;
pub use variant::Variant;
