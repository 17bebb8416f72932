//! Undoes ways of writing a nest that hide it from the model. Every instance keeps its place in the order.

mod collapsed;
mod swapped;

use crate::canonical;
use polly_analysis::loop_metadata::Attributes;
use polly_llvm::{Analyses, Function, Location, Loop};

/// The most loops that are reshaped in one function, and the most instructions in each.
const MAX_LOOPS: usize = 6;
const MAX_INSTRUCTIONS: usize = 600;

/// What has been done to a function.
#[derive(Default)]
pub(crate) struct Reshaped {
    /// The loops that have become rows and columns, which is a gain by itself.
    pub collapsed: Vec<Option<Location>>,
    pub has_changed: bool,
}

fn is_open(of: Loop) -> bool {
    let mut related = of.nest().into_iter().chain(std::iter::successors(of.parent(), |outer| outer.parent()));
    let is_free = |each: Loop| {
        Some(Attributes::of(each)).is_some_and(|own| !own.is_done() && own.are_hints(each.sub_loops().is_empty()))
    };
    related.all(is_free) && of.instructions().count() <= MAX_INSTRUCTIONS && !polly_analysis::profile::is_cold(of)
}

/// In a function that is in canonical form, and stays so.
pub(crate) fn run(function: Function, analyses: Analyses) -> Reshaped {
    let mut done = Reshaped::default();
    for _ in 0..MAX_LOOPS {
        let reshape = |of: Loop| {
            let (location, flat) = (of.location(), collapsed::find(of, analyses));
            match flat {
                Some(flat) if is_open(of) => collapsed::split(of, &flat).map(|()| Some(location)),
                _ => swapped::period(of, analyses)
                    .filter(|&count| is_open(of) && swapped::unroll(of, count, analyses))
                    .map(|_| None),
            }
        };
        let Some(change) = analyses.loops(function).all().into_iter().find_map(reshape) else { break };
        done.collapsed.extend(change);
        done.has_changed = true;
        canonical::after_reshaping(function, analyses);
    }
    done
}
