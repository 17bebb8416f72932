//! Rewrites of the model that keep the source's order and free the scheduler's hands.
//!
//! They only choose what to try. The edits are made, or refused, by [`Proved`].

mod cells;
mod copies;
mod dead;
mod merge;
mod peel;
mod switches;
mod tables;

pub use dead::remove_dead_code;
pub use peel::peel;
pub use tables::tabulate;

use crate::check::Proved;
use crate::model::{Options, Result, Scop};

/// Takes the scalars that LLVM's earlier passes made and puts them back where they came from, as far as it can.
pub fn simplify(source: &Scop, options: &Options) -> Result<Proved> {
    let mut model = copies::forward(Proved::new(source)?)?;
    if options.map_scalars {
        model = cells::map_onto_arrays(model)?;
    }
    merge::merge_neighbours(model)
}
pub(crate) use switches::name_switches;
