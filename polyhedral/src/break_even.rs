//! Decides whether a new schedule is worth having, and from which size on.

use crate::model::{Statement, StmtId};
use crate::optimize::Candidate;
use crate::program::{SizeTest, scans};
use crate::schedule::{self, Carries, Style};
use crate::{Error, Result};
use itertools::Itertools;

/// The model is rough, so a schedule must promise this speed-up to be taken.
const LEAST_GAIN: f64 = 1.25;
/// Cycles for the guard, and for each buffer or table of rows that it handles.
const GUARD_CYCLES: f64 = 150.0;

impl Candidate {
    fn cycles(&self, size: f64) -> f64 {
        schedule::cycles_with_threads(&self.tree, &self.cost.at_size(size))
    }

    /// The cycles without any wait for memory.
    fn work(&self, size: f64) -> f64 {
        self.cost.at_size(size).breakdown(&[], &self.tree).0
    }
}

/// Jammed copies with different bounds run their ends one by one. This is the length of the longest inner loop from
/// which that was measured to pay, or 0.
fn ragged_run(after: &Candidate, heavy: &[StmtId]) -> i64 {
    /// For each copy. In a solve, the next group waits for these ends.
    const PLAIN: i64 = 10;
    const IN_SOLVE: i64 = 50;
    let (mut copies, mut each) = (0, PLAIN);
    for &id in heavy.iter().filter(|&&id| after.cost.is_slanted(id)) {
        let loops = after.tree.shared_loops(&[id]);
        if let [.., groups, inner, last] = loops[..]
            && last.style == Style::Unrolled
        {
            copies = copies.max(groups.tile);
            let is_solve = groups.carries == Carries::Cycle && inner.carries == Carries::Cycle;
            each = each.max(if is_solve { IN_SOLVE } else { 0 });
        }
        // A vector loop that starts elsewhere each time has long ends of its own.
        if loops.iter().find(|inner| inner.is_innermost()).is_some_and(|inner| inner.carries != Carries::Cycle) {
            each = each.max(PLAIN + 4 * (after.cost.lanes(id).min(8) - 1));
        }
    }
    copies.min(4) * each
}

/// The test for sizes at which `after` wins; an error if there are none.
pub(crate) fn break_even(before: &Candidate, after: &Candidate) -> Result<Option<SizeTest>> {
    const SMALLEST_SIZE: f64 = 8.0;
    let extras = after.scop.arrays.iter().filter(|array| array.layout().is_none_or(|layout| layout.has_rows())).count();
    let row_tables =
        after.scop.arrays.iter().filter(|array| array.layout().is_some_and(|layout| layout.has_rows())).count();
    let mut scans: Vec<i32> = after.scop.lengths.iter().map(|check| check.counters as i32).collect();
    for gather in &after.scop.gathers {
        scans.extend(scans::models(&after.scop, gather)?.iter().map(|scan| scan.statements[0].depth() as i32));
    }
    let sheds_checks = before.scop.loops.iter().any(|each| each.has_blocking_check);
    let gain = |size: f64| {
        let scanning: f64 = scans.iter().map(|&depth| 3.0 * size.powi(depth)).sum();
        // Sorting the rows of a table costs about this much for each.
        let guard = GUARD_CYCLES * (1 + extras) as f64 + 300.0 * size * row_tables as f64;
        let overall = before.cycles(size) / (after.cycles(size) + guard + scanning);
        // Vectors in the place of checks pay off on data that is in the cache, and do no harm on data that is not.
        let in_cache = || before.work(size) / (after.work(size) + guard + scanning);
        if sheds_checks && overall >= 1.0 { overall.max(in_cache()) } else { overall }
    };
    let sizes = std::iter::successors(Some(before.cost.size), |size| Some((size * 0.7).floor()));
    let Some(size) = sizes.take_while(|&size| size >= SMALLEST_SIZE && gain(size) >= LEAST_GAIN).last() else {
        return Err(Error::Unprofitable);
    };
    let cost = after.cost.at_size(size);
    let weight = |statement: &&Statement| after.cost.weight(statement.id, 0);
    let Some(heaviest) = after.scop.statements.iter().max_by(|a, b| weight(a).total_cmp(&weight(b))) else {
        return Ok(None);
    };
    let loops = after.tree.shared_loops(&[heaviest.id]);
    let is_heavy = |statement: &&Statement| 2.0 * weight(statement) >= weight(&heaviest);
    let ragged = ragged_run(after, &after.scop.statements.iter().filter(is_heavy).map(|each| each.id).collect_vec());
    let least = |inner: &&schedule::Loop| {
        let least = match inner.style {
            Style::Kernel => crate::contraction::LEAST_EXTENT,
            Style::Unrolled => return None,
            _ if inner.is_innermost() => (2 * cost.lanes(heaviest.id)).clamp(8, 16).max(ragged),
            _ => return None,
        };
        Some((inner.rows[&heaviest.id].moves(0)?, least))
    };
    let is_per_step = schedule::is_tiled_in_time(&after.tree, heaviest.id);
    let grid = if is_per_step { schedule::least_grid(&after.scop, heaviest) } else { 0.0 };
    Ok(Some(SizeTest {
        is_per_step,
        statement: heaviest.id,
        // The extents of a deep nest are far from equal, so it is held to the size of a shallow one.
        instances: cost.instances(heaviest.id, is_per_step.into()).min(size.powi(3)).min(1e15).max(grid) as i64,
        extents: loops.iter().filter_map(least).collect(),
        counts_runs: cost.is_slanted(heaviest.id)
            && loops.iter().all(|each| !matches!(each.style, Style::Kernel | Style::Block)),
    }))
}
