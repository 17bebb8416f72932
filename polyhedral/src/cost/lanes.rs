//! The cycles of our own vector code, and of the stages that feed it.

use super::profile::{AccessProfile, Step, throughput};
use super::shape::Placed;
use crate::model::{Target, counter_mask};
use crate::schedule::{Block, Edge};

/// Starting and ending the loops of one block.
const BLOCK_ENTRY: f64 = 30.0;
/// A vector load, and the wait for an accumulator.
const LOAD: f64 = 0.5;
const LATENCY: f64 = 4.0;
/// How much slower an iteration is at an edge, with masks and one by one.
const MASKED: f64 = 2.0;
const ONE_BY_ONE: f64 = 4.0;
/// For each value that goes into a stage, and for starting to fill one.
const MOVE: f64 = 1.0;
const STAGE_ENTRY: f64 = 100.0;

/// One run of the block loop at `depth`, whose only statement is `leaf`. With `exact`, its edges are counted.
pub(super) fn block_cycles(leaf: &Placed, depth: usize, exact: Option<&Target>) -> f64 {
    let inside = (depth..leaf.loops.len()).filter(|&at| !leaf.loops[at].is_within_block());
    let (axes, sums): (Vec<usize>, Vec<usize>) = inside.partition(|&at| leaf.loops[at].block.is_some());
    let blocks: Vec<(usize, Block)> = axes.iter().filter_map(|&at| leaf.moved[at].zip(leaf.loops[at].block)).collect();
    let Some(&(column, Block { lanes, steps, edge, .. })) = blocks.first() else { return 0.0 };
    let summed = counter_mask(sums.iter().filter_map(|&at| leaf.moved[at]));
    let is_staged = leaf.loops.iter().any(|outer| !outer.stages.is_empty());
    let uses = |mask: u32| blocks.iter().filter(move |(counter, _)| mask >> counter & 1 == 1);
    let times = |mask: u32| uses(mask).map(|(_, block)| block.copies as f64).product::<f64>();
    let mask_of = |access: &AccessProfile| access.subscripts.iter().fold(0, |all, mask| all | mask);
    let is_dense = |access: &AccessProfile| {
        access.is_ours
            || matches!(access.steps[column], Step::Still)
            || access.steps[column] == Step::Bytes(access.bytes)
    };

    let computed = leaf.profile.operations.iter().filter(|(_, mask)| !is_staged || uses(*mask).count() == blocks.len());
    let arithmetic: f64 = computed.map(|&(class, mask)| times(mask) * throughput(class).0).sum();
    let (moving, held): (Vec<_>, Vec<_>) =
        leaf.profile.accesses.iter().partition(|access| mask_of(access) & summed != 0);
    let load = |access: &&AccessProfile| match is_staged || is_dense(access) {
        true => times(mask_of(access)) * LOAD,
        false => times(mask_of(access)) * LOAD * lanes as f64 / steps as f64,
    };
    let iteration = arithmetic.max(moving.iter().map(load).sum()).max(LATENCY);
    let hold = |access: &&AccessProfile| times(mask_of(access)) * if is_dense(access) { 1.0 } else { lanes as f64 };

    let slowdown = if edge == Edge::Masked { MASKED } else { ONE_BY_ONE };
    let is_cut =
        |counter: usize| leaf.profile.slants.iter().any(|slant| slant >> counter & 1 == 1 && slant & summed != 0);
    let depths: f64 = sums.iter().map(|&at| leaf.trips[at]).product();
    let cut = blocks.iter().filter(|(counter, _)| is_cut(*counter)).map(|(_, block)| block.size() as f64).sum::<f64>();
    let each =
        BLOCK_ENTRY + held.iter().map(hold).sum::<f64>() + (depths + slowdown * cut.min(depths) / 2.0) * iteration;
    if let Some(target) = exact {
        // An edge runs one vector of each row at a time, and idle rows repeat a live one.
        let extent = |counter: usize| leaf.extents[depth][counter];
        let all = |round: fn(f64) -> f64| {
            blocks.iter().map(|&(counter, block)| round(extent(counter) / block.size() as f64)).product::<f64>()
        };
        let rows =
            blocks[1..].iter().map(|&(counter, block)| (extent(counter) / block.size() as f64).ceil()).product::<f64>();
        let copies = blocks[0].1.copies as f64;
        let vectors = rows * (extent(column) / lanes as f64).ceil() - all(f64::floor) * copies;
        let masks = if edge == Edge::Masked && target.has_masked_stores { 1.0 } else { ONE_BY_ONE };
        let holding = held.iter().map(hold).sum::<f64>() / copies;
        let vector = BLOCK_ENTRY / 2.0 + masks * (holding + depths * (1.3 * iteration / copies).max(LATENCY));
        return all(f64::floor) * each + vectors * vector;
    }
    // On average the last block along each axis is half empty.
    each * axes.iter().map(|&at| leaf.trips[at] + slowdown / 4.0).product::<f64>()
}

/// Filling the stages of one iteration of the loop at `depth` around `leaf`.
pub(super) fn stage_cycles(leaf: &Placed, depth: usize) -> f64 {
    let extents = &leaf.extents[depth + 1];
    let filled =
        leaf.loops[depth].stages.iter().filter(|stage| leaf.extents[0].iter().any(|&n| n > stage.small as f64));
    let cycles = filled.map(|stage| MOVE * stage.values.len() as f64 * extents[stage.axis] * extents[stage.depth]);
    cycles.map(|each| STAGE_ENTRY + each).sum()
}
