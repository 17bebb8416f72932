//! The rewrites that every model gets.

use super::{cells, copies, merge, switches};
use crate::check::Proved;
use crate::model::{Options, Result, Scop};

/// Takes the scalars that LLVM's earlier passes made and puts them back where they came from, as far as it can.
///
/// JSCoP files describe this form, so a change to it needs a migration.
pub fn simplify(source: &Scop, options: &Options) -> Result<Proved> {
    without_scalars(source, options, false)
}

/// As [`simplify`], and with what only frees the search's hands.
pub(crate) fn simplify_for_search(source: &Scop, options: &Options) -> Result<Proved> {
    let simple = without_scalars(source, options, true)?;
    Ok(switches::name_switches(&simple)?.unwrap_or(simple))
}

fn without_scalars(source: &Scop, options: &Options, in_solves: bool) -> Result<Proved> {
    let mut model = copies::forward(Proved::new(source)?)?;
    if options.map_scalars {
        model = cells::map_onto_arrays(model, in_solves)?;
    }
    merge::merge_neighbours(model)
}
