//! Decides whether a proposal keeps the program's meaning. It trusts neither the heuristics nor their dependences.
//!
//! Each step from the source model to the final program is checked against the step before it:
//!
//! - A rewrite of the model must keep the **dataflow**: every surviving read sees the same producer instance,
//!   through any copies, and every live-out cell keeps its last writer.
//! - A schedule must keep the order of any two accesses to one cell of which one writes, which keeps the
//!   dataflow too. Only the updates of one reduction may swap, and a loop marked parallel may carry nothing.
//! - Shrinking a temporary must not let two of its cells share a slot while either is in use.
//! - Lanes must be independent, and nothing may change what a stage holds.
//!
//! Only this module makes a [`Proved`] model and a [`Checked`] schedule, and lowering takes nothing else.

mod blocks;
mod checked;
mod flows;
mod local_arrays;
mod merging;
mod order;
mod proved;
mod rings;
mod rolling;
mod slots;
mod steady;
mod switches;
mod tabulation;
mod untiling;

pub(crate) use blocks::{can_be_wavefront, objection};
pub use checked::{Checked, Steady};
pub use order::{Violation, violation};
pub use proved::Proved;
pub(crate) use tabulation::movable_nodes;
pub(crate) use untiling::is_over_blocks;
