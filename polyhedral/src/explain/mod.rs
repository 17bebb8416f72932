//! What has become of a nest, for people and for other tools.

pub mod description;
pub mod jscop;
mod listing;
mod summary;

pub use listing::listing;
pub use summary::{changes, guard_summary};
