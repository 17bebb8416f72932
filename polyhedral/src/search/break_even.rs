//! Decides whether a new schedule is worth having, and from which size on.

use super::registers::LEAST_EXTENT;
use super::thresholds::{self, Thresholds};
use super::time::least_grid;
use super::variant::Candidate;
use crate::cost::CostModel;
use crate::model::{Array, Error, Layout, Node, Result, Statement, StmtId, counter_mask, counters_used};
use crate::schedule::{Edge, Loop, SizeTest, Tree};
use itertools::Itertools;
use polly_isl::Dim;

/// The model is rough, so a schedule must promise this speed-up to be taken.
const LEAST_GAIN: f64 = 1.25;
/// Cycles for the guard, and for each buffer or table of rows that it handles.
const GUARD_CYCLES: f64 = 150.0;

impl Candidate {
    fn cycles(&self, size: f64) -> f64 {
        self.variant.cost.at_size(size).cycles(&self.tree)
    }

    /// The cycles without any wait for memory.
    fn work(&self, size: f64) -> f64 {
        self.variant.cost.at_size(size).breakdown(&[], &self.tree).0
    }
}

/// The statements beside the matrix kernels of chunks, if they alone gain. Sizes within one chunk run nothing else.
fn gaining_in_one_chunk(before: &Candidate, after: &Candidate) -> Option<Vec<StmtId>> {
    let chunks = after.tree.loops().into_iter().find(|each| each.is_exact)?;
    let is_beside = |id: &StmtId| after.tree.shared_loops(&[*id]).iter().all(|outer| outer.stages.is_empty());
    let (rest, size) = (after.tree.renamed(&|id| Some(id).filter(is_beside))?, chunks.tile as f64 / 2.0);
    let cycles = after.variant.cost.at_size(size).cycles(&rest) + GUARD_CYCLES;
    (before.cycles(size) >= LEAST_GAIN.powi(2) * cycles).then(|| rest.statements())
}

/// The test of a box whose extents are independent of each other. `extras` counts its buffers.
fn by_shapes(before: &Candidate, after: &Candidate, heaviest: &Statement, extras: usize) -> Option<SizeTest> {
    const LARGE: f64 = 500.0;
    const FINE_VOLUME: f64 = 20_000.0;
    let open = after.variant.cost.open_counters(heaviest.id);
    let gain = |extents: &[f64]| {
        let mut shape = vec![1.0; heaviest.depth()];
        open.iter().zip(extents).for_each(|(&counter, &extent)| shape[counter] = extent);
        let costs = [before, after].map(|own| (own.variant.cost.at_shape(shape.clone()), &own.tree));
        let guard = GUARD_CYCLES * (0.3 + extras as f64);
        let ratio = |price: &dyn Fn(&(CostModel, &Tree)) -> f64| price(&costs[0]) / (price(&costs[1]) + guard);
        // Which cache the data is in depends on what ran before, so a gain must show without the caches too.
        ratio(&|(cost, tree)| cost.cycles(tree)).min(ratio(&|(cost, tree)| cost.breakdown(&[], tree).0))
    };
    // A triangle is priced as its box, and has more edges than that.
    let least_gain = if after.variant.cost.is_slanted(heaviest.id) { 2.0 * LEAST_GAIN } else { LEAST_GAIN };
    let Thresholds { extents, volume } = thresholds::fit(open.len(), LARGE, least_gain, gain)?;
    log::debug!("least extents {extents:?}, least volume {volume}");
    // The grid is too coarse for a gain that sets in late.
    (volume <= FINE_VOLUME && extents.iter().all(|&least| least < LARGE)).then_some(())?;
    let known = after.variant.cost.instances(heaviest.id, counter_mask(open.iter().copied()));
    Some(SizeTest {
        statement: heaviest.id,
        instances: (volume * known) as i64,
        is_per_step: false,
        extents: open
            .into_iter()
            .zip(extents)
            .filter(|&(_, least)| least > 1.0)
            .map(|(counter, least)| (counter, least as i64))
            .collect(),
        counts_runs: false,
    })
}

/// The test for sizes at which `after` wins; an error if there are none.
pub(crate) fn break_even(before: &Candidate, after: &Candidate) -> Result<Option<SizeTest>> {
    const SMALLEST_SIZE: f64 = 8.0;
    const CACHE_SIZE: f64 = 128.0;
    let scop = &after.variant.model;
    let has_rows = |array: &&Array| array.layout().is_some_and(Layout::has_rows);
    let row_tables = scop.arrays.iter().filter(has_rows).count();
    let extras = row_tables + scop.arrays.iter().filter(|array| array.layout().is_none()).count();
    let mut scans: Vec<i32> = scop.lengths.iter().map(|check| check.counters as i32).collect();
    for statement in scop.statements.iter().filter(|_| !scop.gathers.is_empty()) {
        let masks = counters_used(statement)?;
        let is_scanned = |node: &Node| matches!(node, Node::Op(own, _) if scop.gathers.iter().any(|gather| gather.operation == own.id));
        let scanned = statement.body.nodes().filter(|(_, node)| is_scanned(node));
        scans.extend(scanned.map(|(id, _)| masks[id.index()].count_ones() as i32));
    }
    let sheds_checks = before.variant.model.loops.iter().any(|each| each.has_blocking_check);
    let is_box = |each: &&Loop| each.rows.keys().all(|&id| !after.variant.cost.is_slanted(id));
    let has_blocks = after.tree.loops().into_iter().filter(is_box).any(|each| each.block.is_some());
    let gain = |size: f64| {
        let scanning: f64 = scans.iter().map(|&depth| 3.0 * size.powi(depth)).sum();
        // Sorting the rows of a table costs about this much for each.
        let guard = GUARD_CYCLES * (1 + extras) as f64 + 300.0 * size * row_tables as f64;
        let overall = before.cycles(size) / (after.cycles(size) + guard + scanning);
        if after.tree.has_threads() {
            // A serial version follows this one, so even two threads must repay their start.
            let [one, two] =
                [1.0, 2.0].map(|team| after.variant.cost.at_size(size).with_team(team).cycles(&after.tree));
            return overall.min(one / (two + guard));
        }
        // Whole blocks, and vectors in the place of checks, pay off on data that is in the cache, and do no harm on data that is not.
        let in_cache = || before.work(size) / (after.work(size) + guard + scanning);
        if (sheds_checks && overall >= 1.0) || (has_blocks && overall >= 1.1) {
            overall.max(in_cache())
        } else {
            overall
        }
    };
    let sizes = std::iter::successors(Some(before.variant.cost.size), |size| Some((size * 0.7).floor()));
    let Some(size) = sizes.take_while(|&size| size >= SMALLEST_SIZE && gain(size) >= LEAST_GAIN).last() else {
        return Err(Error::Unprofitable);
    };
    let cost = after.variant.cost.at_size(size);
    let weight = |statement: &&Statement| after.variant.cost.weight(statement.id, 0);
    let decisive = gaining_in_one_chunk(before, after).unwrap_or_else(|| after.tree.statements());
    let Some(heaviest) = decisive.iter().map(|&id| scop.statement(id)).max_by(|a, b| weight(a).total_cmp(&weight(b)))
    else {
        return Ok(None);
    };
    let loops = after.tree.shared_loops(&[heaviest.id]);
    let blocks = loops.iter().filter_map(|each| each.block).collect_vec();
    let is_masked = blocks.iter().any(|block| block.edge == Edge::Masked);
    let is_staged = loops.iter().any(|each| !each.stages.is_empty());
    let is_plain = !after.tiled_in_time.contains(&heaviest.id)
        && (is_masked || !cost.is_slanted(heaviest.id))
        && row_tables == 0
        && scans.is_empty()
        && !sheds_checks;
    if is_plain
        && loops.iter().all(|each| !each.is_exact && !each.is_threaded)
        && let Some(test) = by_shapes(before, after, heaviest, extras)
    {
        return Ok(Some(test));
    }
    let least = |inner: &&Loop| {
        let least = match inner.block {
            Some(_) if is_staged => LEAST_EXTENT,
            Some(block) if block.lanes > 1 => {
                if is_masked {
                    (2 * block.lanes).clamp(8, LEAST_EXTENT)
                } else {
                    block.size()
                }
            }
            _ if !inner.is_innermost() || (is_masked && !is_staged) => return None,
            _ if is_masked => LEAST_EXTENT,
            // The cost of a block's scalar edges is spread over the run, which may be far shorter than the box is wide.
            _ if !blocks.is_empty() && cost.is_slanted(heaviest.id) => (size as i64).max(16),
            _ => (2 * cost.lanes(heaviest.id)).clamp(8, 16),
        };
        Some((inner.rows[&heaviest.id].moves(0)?, least))
    };
    let is_tiled_in_time = after.tiled_in_time.contains(&heaviest.id);
    // Code that computes more slowly than the source gains only where the second cache is too small.
    let is_slower = after.work(size) > before.work(size) && loops.iter().all(|each| !each.is_threaded);
    let grid = match (is_tiled_in_time, is_slower) {
        (true, _) => least_grid(scop, heaviest),
        (false, true) => least_grid(scop, heaviest) / 2.0,
        (false, false) => 0.0,
    };
    // A gain that sets in only at a large size comes from the caches, and repeating the same data does not bring it on.
    let mut subscripts = heaviest
        .accesses()
        .filter(|(_, own)| !scop.array(own.array).is_temporary())
        .flat_map(|(_, own)| &own.subscripts);
    let repeats =
        heaviest.depth() > 2 && subscripts.all(|subscript| subscript.involves_dims(Dim::In, 0, 1) == Ok(false));
    let is_per_step = is_tiled_in_time || (repeats && size >= CACHE_SIZE);
    Ok(Some(SizeTest {
        is_per_step,
        statement: heaviest.id,
        // The extents of a deep nest are far from equal, so it is held to the size of a shallow one.
        instances: cost.instances(heaviest.id, is_per_step.into()).min(size.powi(3)).min(1e15).max(grid) as i64,
        extents: loops.iter().filter_map(least).collect(),
        counts_runs: cost.is_slanted(heaviest.id) && !is_masked && loops.iter().all(|each| !each.is_exact),
    }))
}
