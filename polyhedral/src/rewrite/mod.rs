//! Rewrites of the model that free the scheduler's hands.
//!
//! They only choose what to try. The edits are made, or refused, by [`Proved`].

mod cells;
mod copies;
mod dead;
mod merge;
mod peel;
mod plain;
mod simplification;
mod switches;
mod tables;

pub use dead::remove_dead_code;
pub use peel::peel;
pub use plain::plain_nest;
pub use simplification::simplify;
pub(crate) use simplification::simplify_for_search;
pub use tables::tabulate;
