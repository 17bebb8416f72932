//! The cycles spent on cache misses, from the data that each loop touches.
//!
//! If one iteration's data fits in a cache, the loop misses once on each line that it touches at all. If not,
//! every iteration starts cold.

use super::profile::{AccessProfile, Step};
use super::shape::{Placed, Shape};
use crate::model::{ArrayId, Target};
use itertools::Itertools;

/// Assumed for the last cache, of which other cores take their share.
const LAST_CACHE_BYTES: f64 = 4e6;
/// The part of a cache that a loop can count on, given conflicts and other data.
const USABLE: f64 = 0.6;
/// Cycles for each line that misses the first, second and last cache while the prefetcher keeps up.
const MISS_CYCLES: [f64; 3] = [1.5, 3.0, 7.0];
/// The prefetcher needs about this many lines to pick up a new stream.
const STREAM_START: f64 = 3.0;

#[derive(Clone, Copy, Default)]
struct Footprint {
    /// The room needed, in lines.
    room: f64,
    /// The lines fetched, with those that start a stream counted dearer.
    fetched: f64,
}

pub(super) struct Caches(pub Target);

impl Caches {
    pub(super) fn memory_cycles(&self, shape: &Shape, depth: usize) -> f64 {
        let caches = [self.0.l1_bytes as f64, self.0.l2_bytes as f64, LAST_CACHE_BYTES];
        let misses = |bytes: f64| {
            let lines = USABLE * bytes / self.0.line_bytes as f64;
            // Data that fits is taken to be there already.
            let fits = depth == 0 && self.footprint(shape, 0, 0).room <= lines;
            if fits { 0.0 } else { self.misses(shape, depth, lines) }
        };
        caches.into_iter().zip(MISS_CYCLES).map(|(bytes, cycles)| misses(bytes) * cycles).sum()
    }

    fn misses(&self, shape: &Shape, depth: usize, lines: f64) -> f64 {
        match shape {
            // Stages are sized to stay in the caches.
            Shape::Loop { own, .. } if !own.stages.is_empty() => 2.0 * self.footprint(shape, depth, usize::MAX).fetched,
            Shape::Loop { body, .. } if self.footprint(body, depth + 1, depth + 1).room > lines => {
                let parts =
                    if let Shape::Sequence(parts) = &**body { parts.as_slice() } else { std::slice::from_ref(&**body) };
                parts.iter().map(|part| part.trips(depth) * self.misses(part, depth + 1, lines)).sum()
            }
            Shape::Loop { .. } => self.footprint(shape, depth, depth + 1).fetched,
            Shape::Sequence(parts) if self.footprint(shape, depth, depth).room > lines => {
                parts.iter().map(|part| self.misses(part, depth, lines)).sum()
            }
            _ => self.footprint(shape, depth, depth).fetched,
        }
    }

    /// The data of one run of `shape`, which lies inside `depth` loops. Accesses to one array share their data if
    /// the outermost `aligned` loops move the same subscripts in both.
    fn footprint(&self, shape: &Shape, depth: usize, aligned: usize) -> Footprint {
        let mut groups: Vec<((ArrayId, u64), Footprint)> = Vec::new();
        for leaf in shape.leaves() {
            for access in &leaf.profile.accesses {
                let moves = |key: u64, moved: &Option<usize>| {
                    let dim = moved.and_then(|c| access.subscripts.iter().position(|mask| mask >> c & 1 == 1));
                    key.wrapping_mul(11).wrapping_add(dim.map_or(0, |dim| dim as u64 + 1))
                };
                let key = (access.array, leaf.moved.iter().take(aligned).fold(0, moves));
                // What one outermost loop both makes and uses up becomes a ring of a few rows.
                let is_ring = access.is_local
                    && depth == 0
                    && matches!(shape, Shape::Loop { .. })
                    && is_passed_on(shape, access.array);
                let own = self.access_footprint(leaf, access, depth + usize::from(is_ring));
                match groups.iter_mut().find(|(known, _)| *known == key) {
                    Some((_, all)) => {
                        *all = Footprint { room: all.room.max(own.room), fetched: all.fetched.max(own.fetched) }
                    }
                    None => groups.push((key, own)),
                }
            }
        }
        let add = |all: Footprint, (_, own): &(_, Footprint)| Footprint {
            room: all.room + own.room,
            fetched: all.fetched + own.fetched,
        };
        groups.iter().fold(Footprint::default(), add)
    }

    fn access_footprint(&self, leaf: &Placed, access: &AccessProfile, depth: usize) -> Footprint {
        let (extents, line) = (&leaf.extents[depth], self.0.line_bytes as f64);
        let counters = |mask: u32| (0..extents.len()).filter(move |counter| mask >> counter & 1 == 1);
        if access.is_ours {
            let cells: f64 =
                counters(access.subscripts.iter().fold(0, |all, mask| all | mask)).map(|c| extents[c]).product();
            let lines = cells * access.bytes as f64 / line;
            return Footprint { room: lines, fetched: lines };
        }
        let near = |counter: usize| match access.steps[counter] {
            Step::Bytes(bytes) if (bytes.abs() as f64) <= line => Some(bytes.abs() as f64),
            _ => None,
        };
        let (mut rows, mut counted) = (1.0, 0);
        for (dim, &mask) in access.subscripts.iter().enumerate() {
            let far = counters(mask & !counted).filter(|&counter| near(counter).is_none());
            let spread = if dim + 1 < access.subscripts.len() { access.spread[dim] as f64 } else { 0.0 };
            rows *= 1.0 + spread + far.map(|counter| extents[counter] - 1.0).sum::<f64>();
            counted |= mask;
        }
        let span: f64 = (0..extents.len()).filter_map(|counter| Some(near(counter)? * (extents[counter] - 1.0))).sum();
        let is_whole = |counter: usize| near(counter).is_none() || extents[counter] >= leaf.extents[0][counter];
        // Whole rows are taken to follow each other without a gap.
        if leaf.is_exact && span > 0.0 && (0..extents.len()).filter(|&c| access.steps[c] != Step::Still).all(is_whole) {
            let lines = 1.0 + rows * (span + access.bytes as f64) / line;
            return Footprint { room: lines, fetched: lines * if access.is_write { 1.3 } else { 1.0 } };
        }
        let run = 1.0 + span / line;
        // Lines a row apart crowd into few cache sets and each needs its own page.
        Footprint {
            room: rows * (run + 1.0),
            fetched: rows * (run + STREAM_START) * if access.is_write { 1.3 } else { 1.0 },
        }
    }
}

fn is_passed_on(shape: &Shape, array: ArrayId) -> bool {
    let accesses = shape.leaves().into_iter().flat_map(|leaf| &leaf.profile.accesses);
    !accesses.filter(|access| access.array == array).map(|access| access.is_write).all_equal()
}
