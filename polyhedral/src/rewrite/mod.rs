//! Rewrites of the model that keep the source's order and free the scheduler's hands.
//!
//! They only choose what to try. The edits are made, or refused, by [`Proved`].

mod cells;
mod copies;
mod dead;
mod merge;
mod peel;
mod simplification;
mod switches;
mod tables;

pub use dead::remove_dead_code;
pub use peel::peel;
pub use simplification::simplify;
pub(crate) use simplification::simplify_for_search;
pub use tables::tabulate;
