//! What a model makes of the [promises](crate::promise) of its loops.
//!
//! ```text
//! #pragma omp simd
//! for (i = 0; i < n; i++) a[i + m] = 2 * a[i];     =>     assume m == 0 || m >= n || m <= -n
//! ```
//!
//! A dependence that exists only at some sizes becomes an assumption. The guard tests it like any other, so a false
//! promise does no harm there.

use super::builder::{Builder, Built, Located};
use crate::promise::Promise;
use crate::rejection::Rejection;
use itertools::Itertools;
use polly_isl::{Dim, Map, PwAff, Set};
use polly_llvm::{Block, Inst};
use polly_polyhedral::model::Statement;

/// Assumptions with more cases than this would slow every later question.
const MAX_CASES: usize = 8;
/// An assumption must leave a loop this many iterations, or it only says that the nest hardly runs.
const LEAST_TRIPS: i128 = 8;

fn cells(Located { access, domain, .. }: &Located) -> Built<Map> {
    Ok(Map::from_functions(domain.dim(Dim::Out)?, &access.subscripts).intersect_domain(domain))
}

/// The sizes at which two accesses meet in different iterations of the loop at `level`, and the same of those around it.
fn meeting_sizes(a: &Located, b: &Located, level: usize) -> Built<Set> {
    let pairs = cells(a)?.apply_range(&cells(b)?.reverse());
    let pairs = (0..level).fold(pairs, |pairs, outer| pairs.equate(Dim::In, outer, Dim::Out, outer));
    let [forward, backward] =
        [(Dim::In, Dim::Out), (Dim::Out, Dim::In)].map(|(first, then)| pairs.order_lt(first, level, then, level));
    Ok(forward.union(&backward).domain().params())
}

/// For each loop around an access, whether it can be long at some of `sizes`.
fn long_loops(located: &Located, sizes: &Set) -> Built<Vec<bool>> {
    let (domain, depth) = (located.domain.intersect_params(sizes), located.domain.dim(Dim::Out)?);
    let distances = domain.times(&domain).deltas();
    let far = |level| PwAff::constant(depth, LEAST_TRIPS).le_set(&PwAff::variable(depth, level));
    (0..depth).map(|level| Ok(!distances.intersect(&far(level)).is_empty()?)).collect()
}

impl Builder<'_> {
    fn promise(&self, header: Block) -> Promise {
        self.analyses.loops(self.function).loop_of(header).map(Promise::of).unwrap_or_default()
    }

    /// `assumed`, without the sizes at which a loop would carry a dependence that it promises not to.
    pub(super) fn assume_promises(&self, mut assumed: Set, context: &Set) -> Built<Set> {
        let promises = self.region.headers().map(|header| (header, self.promise(header)));
        for (header, promise) in promises.filter(|(_, promise)| !promise.is_empty()) {
            let is_covered = |inst: Inst| self.region.nest(inst.block()).contains(&header) && promise.covers(inst);
            let covered = self.located.iter().filter(|((inst, _), _)| is_covered(*inst)).collect_vec();
            let writes = covered.iter().filter(|((_, is_write), _)| *is_write);
            for ((_, write), (_, other)) in writes.cartesian_product(&covered) {
                if write.access.array != other.access.array {
                    continue;
                }
                let known = assumed.intersect(context);
                let meeting = meeting_sizes(write, other, self.region.depth(header) - 1)?;
                if meeting.intersect(&known).is_empty()? {
                    continue;
                }
                let narrower = assumed.subtract(&meeting.gist(&known)).coalesce();
                let keeps_its_loops =
                    |own| Ok::<_, Rejection>(long_loops(own, &known.intersect(&narrower))? == long_loops(own, &known)?);
                if narrower.piece_count()? <= MAX_CASES && keeps_its_loops(write)? && keeps_its_loops(other)? {
                    assumed = narrower;
                }
            }
        }
        Ok(assumed)
    }

    /// Whether the region is one store, and every loop promises to carry nothing. Its reads can then meet only the
    /// write of their own instance, which comes after them in any order of the loops.
    pub(super) fn is_promised_throughout(&self, statements: &[Statement]) -> bool {
        let accesses = || self.located.keys().map(|&(inst, _)| inst).chain(self.used_gathers.iter().copied());
        let is_kept = |header: Block| {
            let promise = self.promise(header);
            accesses().all(|inst| self.region.nest(inst.block()).contains(&header) && promise.covers(inst))
        };
        statements.len() == 1 && self.region.headers().all(is_kept)
    }
}
