//! The cycles that the instructions take when every access hits the first cache.

use super::lanes;
use super::profile::{AccessProfile, Chain, Step, throughput};
use super::shape::{Placed, Shape};
use crate::model::{Target, counter_mask};
use crate::schedule::Carries;

/// Entering and leaving a loop, with its bounds and its mispredicted exit.
const LOOP_ENTRY: f64 = 8.0;
/// A vector loop's further checks and its scalar remainder.
const VECTOR_ENTRY: f64 = 12.0;
const ITERATION: f64 = 0.5;
/// Walking down a column strains the TLB and a few cache sets, even within a tile.
const ROW_WALK: f64 = 3.0;
/// Rows of this many bytes strain them in full.
const LONG_ROW: f64 = 256.0;
/// About this many steps of a chain run alongside the chain before it.
const CHAIN_OVERLAP: f64 = 40.0;
/// The share of its time that scalar code takes once pairs of operations have become one.
const PAIRED: f64 = 0.55;
/// A branch on data, now and then mispredicted.
const DATA_BRANCH: f64 = 1.5;

fn access_cycles(access: &AccessProfile, counter: Option<usize>, lanes: f64, row_walk: f64) -> f64 {
    let scalar = if access.is_write { 1.0 } else { 0.5 };
    let scattered = if lanes > 1.0 { scalar + 0.5 } else { scalar };
    match counter.map_or(Step::Far, |counter| access.steps[counter]) {
        Step::Still => 0.0,
        _ if counter.map_or(access.irregular, |counter| access.irregular >> counter & 1) != 0 => scattered + 1.0,
        _ if access.is_ours => scalar / lanes,
        Step::Bytes(bytes) if bytes.abs() == access.bytes => scalar / lanes,
        Step::Bytes(bytes) if bytes.abs() <= 4 * access.bytes => scattered.min(3.0 * scalar / lanes).min(scalar),
        Step::Bytes(bytes) if bytes.abs() <= 64 => scattered,
        _ => scattered + if counter.is_some() { row_walk } else { 0.0 },
    }
}

/// One iteration of a loop over `counter`, with `lanes` at a time. `copies` is an unrolled counter and its count.
fn instance_cycles(leaf: &Placed, counter: Option<usize>, lanes: f64, copies: Option<(usize, f64)>) -> f64 {
    let varies = |mask: u32| counter.is_none_or(|counter| mask >> counter & 1 == 1);
    // The copies share whatever ignores their counter.
    let times = |mask: u32| copies.filter(|(own, _)| mask >> own & 1 == 1).map_or(1.0, |(_, count)| count);
    let profile = leaf.profile;
    let operations =
        profile.operations.iter().filter(|(_, mask)| varies(*mask)).map(|&(class, mask)| match throughput(class) {
            (cycles, true) => times(mask) * cycles / lanes,
            (cycles, false) => times(mask) * (cycles + if lanes > 1.0 { 0.5 } else { 0.0 }),
        });
    let accesses = profile.accesses.iter().map(|access| {
        // Short rows share their pages and their lines.
        let along = |(step, extent): (&Step, &f64)| {
            if let Step::Bytes(bytes) = step { bytes.abs() as f64 * extent } else { 0.0 }
        };
        let row = access.steps.iter().zip(&leaf.extents[0]).map(along).fold(0.0, f64::max);
        let row_walk = if leaf.is_exact && row > 0.0 { ROW_WALK * (row / LONG_ROW).min(1.0) } else { ROW_WALK };
        times(access.subscripts.iter().fold(0, |all, mask| all | mask))
            * access_cycles(access, counter, lanes, row_walk)
    });
    let branch = profile.condition.filter(|&mask| varies(mask)).map_or(0.0, |mask| times(mask) * DATA_BRANCH / lanes);
    operations.chain(accesses).sum::<f64>() + branch
}

/// The longest chain of `leaf` that can be part of a recurrence of the `depth`th loop, whose body is `leaves`.
fn latency(leaf: &Placed, leaves: &[&Placed], depth: usize) -> Option<f64> {
    let is_carried = |chain: &&Chain| {
        let writers = leaves.iter().filter(|other| other.profile.written.contains(&chain.array)).count();
        let is_fresh = leaf.moved[depth].is_some_and(|counter| chain.fresh_along >> counter & 1 == 1);
        writers > usize::from(is_fresh)
    };
    leaf.profile.chains.iter().filter(is_carried).map(|chain| chain.cycles).reduce(f64::max)
}

pub(super) struct Pricing {
    pub target: Target,
    /// The loops are the source's, with their reloads and checks.
    pub as_written: bool,
    /// The trip counts are those of one shape, not typical ones.
    pub is_exact: bool,
}

impl Pricing {
    /// The source's loops have plain bounds, and a processor foresees where a short one ends.
    fn entry(&self) -> f64 {
        if self.is_exact && self.as_written { LOOP_ENTRY / 2.0 } else { LOOP_ENTRY }
    }

    pub(super) fn compute_cycles(&self, shape: &Shape, depth: usize) -> f64 {
        match shape {
            Shape::Leaf(leaf) => instance_cycles(leaf, None, 1.0, None),
            Shape::Sequence(parts) => parts.iter().map(|part| self.compute_cycles(part, depth)).sum(),
            Shape::Loop { own, .. } if own.has_lanes() => {
                lanes::block_cycles(shape.leaves()[0], depth, self.is_exact.then_some(&self.target))
            }
            Shape::Loop { own, body } => {
                let leaves = body.leaves();
                if matches!(&**body, Shape::Loop { own, .. } if own.is_within_block()) {
                    return self.jammed_cycles(&leaves, depth);
                }
                if leaves.iter().all(|leaf| leaf.moved.len() == depth + 1) {
                    return self.innermost_cycles(&leaves, own.carries, depth, None);
                }
                let staging = shape.trips(depth) * lanes::stage_cycles(leaves[0], depth);
                let parts =
                    if let Shape::Sequence(parts) = &**body { parts.as_slice() } else { std::slice::from_ref(&**body) };
                self.entry()
                    + staging
                    + parts.iter().map(|part| part.trips(depth) * self.compute_cycles(part, depth + 1)).sum::<f64>()
            }
        }
    }

    /// An innermost loop that holds the copies of a block.
    fn jammed_cycles(&self, leaves: &[&Placed], depth: usize) -> f64 {
        let (own, copies) = (leaves[0].loops[depth], leaves[0].trips[depth + 1]);
        let whole = self.innermost_cycles(leaves, own.carries, depth, Some(own.between_copies));
        // Copies with different bounds run their ends one by one, in a short loop each.
        let ends = |leaf: &&Placed| {
            let axes = counter_mask(leaf.moved[depth..].iter().flatten().copied());
            let is_cut = leaf.profile.slants.iter().any(|slant| slant & axes == axes);
            let each = instance_cycles(leaf, leaf.moved[depth], 1.0, None) + ITERATION;
            if is_cut { copies * (2.0 * LOOP_ENTRY + copies * each) } else { 0.0 }
        };
        whole + leaves.iter().map(ends).fold(0.0, f64::max)
    }

    /// Whether the loop walks only over pairs, such as complex numbers, which LLVM puts in one vector each.
    fn are_paired(&self, leaves: &[&Placed], depth: usize) -> bool {
        let is_pair = |(access, step): (&AccessProfile, Step)| matches!(step, Step::Bytes(bytes) if bytes.abs() == 2 * access.bytes && bytes.abs() <= self.target.vector_bytes);
        let steps = leaves.iter().flat_map(|leaf| {
            leaf.profile.accesses.iter().filter_map(move |access| Some((access, access.steps[leaf.moved[depth]?])))
        });
        leaves.len() > 1 && steps.filter(|(_, step)| *step != Step::Still).all(is_pair)
    }

    /// `jammed` is what ties the copies of a block together, if it is in one.
    fn innermost_cycles(&self, leaves: &[&Placed], carries: Carries, depth: usize, jammed: Option<Carries>) -> f64 {
        let copies = |leaf: &Placed| {
            jammed.and(leaf.moved.get(depth + 1).copied().flatten()).map(|counter| (counter, leaf.trips[depth + 1]))
        };
        let trips = leaves.iter().map(|leaf| leaf.trips[depth]).fold(1.0, f64::max);
        if let [leaf] = leaves
            && self.as_written
            && leaf.profile.is_block_copy
        {
            return trips * leaf.profile.widest_bytes as f64 / self.target.vector_bytes.max(8) as f64;
        }
        // In a band such as |i - j| < 3 the loop is short whichever counter it has, and is entered more often.
        let run =
            |leaf: &&Placed| leaf.moved[depth].map_or(1.0, |c| leaf.profile.runs[c].map_or(trips, |run| run as f64));
        let run = leaves.iter().map(run).fold(1.0, f64::max).min(trips);
        let work = |lanes: f64| {
            let each = leaves
                .iter()
                .map(|leaf| leaf.trips[depth] * instance_cycles(leaf, leaf.moved[depth], lanes, copies(leaf)));
            each.sum::<f64>() + trips * ITERATION / lanes + trips / run * self.entry()
        };
        let reloads = |leaf: &&Placed| self.as_written && leaf.moved[depth].is_some_and(|c| leaf.profile.reloads[c]);
        let scalar = work(1.0) + if leaves.iter().any(reloads) { trips } else { 0.0 };
        let scalar = if self.as_written && self.are_paired(leaves, depth) { PAIRED * scalar } else { scalar };
        if carries == Carries::Cycle {
            let chain = |leaf: &&Placed| {
                let moves = |access: &AccessProfile| leaf.moved[depth].is_some_and(|c| access.steps[c] != Step::Still);
                // LLVM keeps in a register what the next iteration of the source loads.
                let through_memory =
                    !self.as_written && leaf.profile.accesses.iter().any(|access| access.is_write && moves(access));
                let waiting = copies(leaf).filter(|_| jammed != Some(Carries::Nothing)).map_or(1.0, |(_, count)| count);
                latency(leaf, leaves, depth).map_or(0.0, |cycles| {
                    waiting * cycles + if through_memory { self.target.timings.forwarding } else { 0.0 }
                })
            };
            // The processor overlaps the chains of short loops that follow one another.
            let whole = leaves.iter().filter_map(|leaf| Some(leaf.extents[0][leaf.moved[depth]?])).fold(1.0, f64::max);
            let length = if leaves.iter().any(|leaf| !leaf.profile.slants.is_empty()) { whole / 3.0 } else { whole };
            let overlap = length / (length + CHAIN_OVERLAP);
            return scalar.max(trips * overlap * leaves.iter().map(chain).fold(0.0, f64::max));
        }
        let blocks = |leaf: &&Placed| {
            let masked = leaf.profile.condition.zip(leaf.moved[depth]).is_some_and(|(mask, c)| mask >> c & 1 == 1);
            leaf.profile.sets_errno
                || leaf.profile.forbids_vectors
                || reloads(leaf)
                || (!self.as_written && leaf.moved[depth].is_some_and(|c| leaf.profile.accesses.iter().any(|access| !access.is_ours && access.steps[c] == Step::Far)))
                || (!self.as_written && leaf.moved[depth].is_some_and(|c| leaf.profile.protected >> c & 1 == 1))
                // The branch itself counts as free, so that no loop is copied just to save it.
                || (self.as_written && leaf.profile.has_blocking_check)
                || (masked && !self.target.has_masked_stores)
        };
        let widest = leaves.iter().map(|leaf| leaf.profile.widest_bytes).fold(1, i64::max);
        let lanes = (self.target.vector_bytes / widest) as f64;
        if lanes < 2.0 || run < 2.0 * lanes || leaves.iter().any(blocks) {
            return scalar;
        }
        scalar.min(work(lanes) + trips / run * VECTOR_ENTRY)
    }
}
