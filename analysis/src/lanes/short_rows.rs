//! Finds the run-time lengths that are worth a version for each small value.
//!
//! `for (p) for (k < d) x[p * d + k]` walks through whole rows that follow each other without a gap. That is how
//! coordinates, channels and unknowns are kept, and `d` is then mostly 2, 3 or 4.

use super::access::Access;
use super::body::Body;
use super::forms::{Atom, Form, number};
use super::invariants::Invariants;
use super::nest::Nest;
use super::selection::candidates;
use crate::profile;
use itertools::Itertools;
use polly_llvm::{Analyses, Block, Function, Loop, Value};

/// With more instructions than this in its short loops, their own overhead no longer matters.
const MAX_INSTRUCTIONS: usize = 48;
const USUAL_LENGTHS: [u32; 3] = [3, 4, 2];
/// The longest row that a profile can have unrolled.
const MAX_LENGTH: f64 = 8.0;

/// A loop over rows, with loops inside it that all run `length` times.
#[derive(Clone, Debug)]
pub struct ShortRows {
    /// Of the loop over rows.
    pub header: Block,
    /// From before that loop.
    pub length: Value,
    /// About the number of rows, if one value from before the loop says that.
    pub rows: Option<Value>,
    /// The lengths that get a version.
    pub values: Vec<u32>,
}

fn short_rows(of: Loop, analyses: Analyses) -> Option<ShortRows> {
    let inner = of.sub_loops();
    let size: usize = inner.iter().map(|each| each.instructions().count()).sum();
    (inner.iter().all(|each| each.sub_loops().is_empty()) && (1..=MAX_INSTRUCTIONS).contains(&size)).then_some(())?;
    let body = Body::new(of, analyses).ok()?;
    let invariants = Invariants::new(&body, analyses, false);
    let nest = Nest::new(body, invariants).0;
    let count =
        |cycle: usize| Some(nest.symbols.trips[cycle].as_ref().filter(|trip| trip.is_exact)?.last.plus(&number(1)));
    let length: Form = (1..nest.body.cycles.len()).map(count).all_equal_value().ok()??;
    let (&[Atom::Fixed(index)], 1) = length.terms().exactly_one().ok()? else { return None };
    let is_dense = |access: &Access| {
        let (cycle, bytes) = (nest.body.cycle_of(access.inst), number(access.bytes));
        cycle > 0 && access.stride(0) == Some(length.times(&bytes)) && access.stride(cycle) == Some(bytes)
    };
    let values = match profile::trip_count(inner[0]) {
        Some(mean) => {
            Vec::from_iter((mean <= MAX_LENGTH && (mean - mean.round()).abs() < 0.05).then_some(mean.round() as u32))
        }
        // A square is no list of short rows.
        None if nest.accesses.values().any(is_dense) && !count(0)?.atoms().contains(&Atom::Fixed(index)) => {
            USUAL_LENGTHS.to_vec()
        }
        None => Vec::new(),
    };
    let outside = |index: usize| {
        Some(nest.symbols.values[index]).filter(|value| value.as_inst().is_none_or(|inst| !nest.body.contains(inst)))
    };
    let rows = match count(0)?.terms().filter(|(atoms, _)| !atoms.is_empty()).exactly_one() {
        Ok((&[Atom::Fixed(index)], 1)) => outside(index),
        _ => None,
    };
    Some(ShortRows { header: of.header(), length: outside(index)?, rows, values })
        .filter(|found| !found.values.is_empty())
}

/// In a function that is in canonical form.
pub fn find_short_rows(function: Function, analyses: Analyses) -> Vec<ShortRows> {
    let loops = analyses.loops(function);
    let open = candidates(&loops.top_level(), analyses).into_iter().filter_map(|header| loops.loop_of(header));
    open.filter_map(|of| short_rows(of, analyses)).collect()
}
