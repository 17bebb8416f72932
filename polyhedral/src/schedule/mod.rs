//! An order of a model's instances, as plain data. Nothing here knows whether it is legal.

mod blocks;
mod edits;
mod panels;
mod rows;
mod sizes;
mod storage;
mod tree;

pub(crate) use edits::{in_full_groups, placement};
pub(crate) use panels::Panels;
pub use rows::{Row, Rows};
pub use sizes::SizeTest;
pub use storage::{Extent, Storage};
pub use tree::{Block, Carries, Edge, Loop, Stage, Tree};
