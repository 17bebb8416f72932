//! Gives innermost loops a form that vectorizes well. Every operation keeps its operands and its place in the order.

mod counted;
mod pieces;
mod repeats;
mod reroll;
mod segments;

use counted::Counted;
use itertools::Itertools;
use polly_analysis::target::is_system_code;
use polly_llvm::{Analyses, Block, Builder, Function, Location, Loop};
use polly_polyhedral::Options;

/// The most loops that are straightened in one function.
const MAX_LOOPS: usize = 12;

enum Way {
    Reroll(repeats::Repeats),
    Split(Vec<pieces::Piece>),
}

/// What has been done to a loop.
pub(crate) struct Straightened {
    pub location: Option<Location>,
    pub remark: &'static str,
    pub summary: String,
}

fn find(of: Loop, analyses: Analyses) -> Option<(Counted, Way)> {
    let counted = Counted::new(of, analyses)?;
    let way = repeats::find(&counted, analyses).map(Way::Reroll).or_else(|| pieces::find(&counted).map(Way::Split))?;
    Some((counted, way))
}

/// The headers of the loops that [`run`] would take. This needs no canonical form.
pub(crate) fn candidates(function: Function, analyses: Analyses, options: &Options) -> Vec<Block> {
    let is_wanted = options.straightens && options.vectorizes_any_loop() && !is_system_code(function);
    let loops = if is_wanted { analyses.loops(function).all() } else { Vec::new() };
    loops.into_iter().filter(|&of| find(of, analyses).is_some()).map(Loop::header).take(MAX_LOOPS).collect()
}

/// In a function that is in canonical form, and stays so. `trace` marks the way into new loops.
pub(crate) fn run(
    function: Function,
    analyses: Analyses,
    options: &Options,
    trace: &dyn Fn(&Builder),
) -> Vec<Straightened> {
    let one = |header: Block| {
        let of = analyses.loops(function).loop_of(header)?;
        let (location, (counted, way)) = (of.location(), find(of, analyses)?);
        let (remark, summary) = match way {
            Way::Reroll(repeats) => {
                reroll::run(&counted, &repeats, analyses, trace)?;
                ("Rerolled", format!("rolled {} copies of its body into one loop over all cells", repeats.count))
            }
            Way::Split(pieces) => {
                segments::run(&counted, &pieces, analyses, trace)?;
                ("Split", "split its range where a test or a remainder of the counter changes".to_owned())
            }
        };
        analyses.invalidate(function);
        Some(Straightened { location, remark, summary })
    };
    let done = candidates(function, analyses, options).into_iter().filter_map(one).collect_vec();
    if !done.is_empty() {
        crate::canonical::after_reshaping(function, analyses);
    }
    done
}
