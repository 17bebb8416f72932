//! Remove the instances whose results nothing sees.
//!
//! ```text
//! for (i = 0; i < n; i++) a[i] = f(i);           for (i = k; i < n; i++) a[i] = f(i);
//! for (i = 0; i < k; i++) a[i] = g(i);     =>    for (i = 0; i < k; i++) a[i] = g(i);
//! ```
//!
//! An instance is live if it sets `errno`, is the last to write a live-out cell, or produces a value that a live
//! instance reads. Any superset of those is correct, so a set that keeps growing is widened to make the search end.

use crate::check::Proved;
use crate::dependence::dataflow::{self, Origins, Producer};
use crate::dependence::in_source_order;
use crate::model::{Result, Scop, Statement};
use polly_isl::{Map, Set};

/// How often a statement's live set may grow exactly, and then by its convex hull, before it is taken whole.
const EXACT_STEPS: u32 = 3;
const WIDENED_STEPS: u32 = 6;

/// The model without its dead instances, or `None` if it has none.
pub fn remove_dead_code(scop: &Proved) -> Result<Option<Proved>> {
    if !may_have_dead_code(scop)? {
        return Ok(None);
    }
    let facts = scop.facts();
    let everything = |statement: &Statement| statement.domain.intersect_params(&facts);
    let mut live: Vec<Set> = (scop.statements.iter())
        .map(
            |statement| if statement.body.sets_errno() { everything(statement) } else { Set::empty(statement.depth()) },
        )
        .collect();
    let writers = |origins: Origins| {
        origins.into_iter().filter_map(|(producer, map)| match producer {
            Producer::Write(id, _) => Some((scop.position(id)?, map.intersect_params(&facts))),
            Producer::Initial(_) => None,
        })
    };
    for array in scop.array_ids().filter(|&array| scop.array(array).live_out) {
        let Some(cells) = dataflow::written_cells(scop, array) else { continue };
        for (writer, last) in writers(dataflow::final_origins(scop, array, &cells)?) {
            live[writer] = live[writer].union(&last.range()).coalesce();
        }
    }
    let mut flows: Vec<(usize, usize, Map)> = Vec::new();
    for (reader, statement) in scop.statements.iter().enumerate() {
        for read in statement.touches(scop, |array| scop.is_written(array)).iter().filter(|touch| !touch.is_write()) {
            flows.extend(writers(dataflow::origins(scop, statement, read)?).map(|(writer, map)| (reader, writer, map)));
        }
    }

    // Instances form an acyclic graph, so if each has a reader or is live itself, all are live.
    let mut unread: Vec<Set> =
        scop.statements.iter().zip(&live).map(|(all, live)| everything(all).subtract(live)).collect();
    flows.iter().for_each(|(_, writer, map)| unread[*writer] = unread[*writer].subtract(&map.range()));
    if unread.iter().map(Set::is_empty).collect::<Result<Vec<_>, _>>()?.into_iter().all(|empty| empty) {
        return Ok(None);
    }

    let mut steps = vec![0; live.len()];
    let mut growing = true;
    while std::mem::take(&mut growing) {
        for (reader, writer, map) in flows.iter().rev() {
            let needed = live[*reader].apply(map);
            if needed.is_subset(&live[*writer])? {
                continue;
            }
            let (grown, all) = (live[*writer].union(&needed).coalesce(), everything(&scop.statements[*writer]));
            steps[*writer] += 1;
            live[*writer] = match steps[*writer] {
                step if step <= EXACT_STEPS => grown,
                step if step <= WIDENED_STEPS => widened(&live[*writer], &grown)?.intersect(&all).coalesce(),
                _ => all,
            };
            growing = true;
        }
    }

    let mut domains = Vec::new();
    for (statement, live) in scop.statements.iter().zip(live) {
        // A ragged domain would cost more in loop bounds than its holes save.
        let live =
            if live.piece_count()? > 4 { live.simple_hull().to_set().intersect(&statement.domain) } else { live };
        domains.push((!everything(statement).is_subset(&live)?).then(|| live.gist_params(&facts).coalesce()));
    }
    // Hulls may have revived instances whose producers are gone. They are dead, but must not read garbage.
    let mut reduced = scop.clone();
    Ok((domains.iter().any(Option::is_some) && reduced.shrink(domains)?).then_some(reduced))
}

/// A superset of `grown` that is open in the directions in which it outgrew `before`.
fn widened(before: &Set, grown: &Set) -> Result<Set> {
    let dims = grown.dim(polly_isl::Dim::Out)?;
    let stable = (0..dims).rev().map(|outer| grown.resized(outer).resized(dims));
    for (outer, candidate) in (0..dims).rev().zip(stable) {
        if grown.resized(outer).is_subset(&before.resized(outer))? {
            return Ok(candidate.intersect(&grown.affine_hull().to_set()));
        }
    }
    Ok(grown.affine_hull().to_set())
}

/// Whether the region has a local array, or writes a live-out cell again without a look at its old value. Other
/// temporaries are not worth the search: LLVM has removed those that nothing reads.
fn may_have_dead_code(scop: &Scop) -> Result<bool> {
    for later in &scop.statements {
        for write in later.body.writes.iter().map(|write| &write.access) {
            let array = scop.array(write.array);
            if !array.live_out && !array.is_temporary() {
                return Ok(true);
            }
            if !array.live_out || later.body.condition.is_some() || later.reads().any(|(_, read)| read.same_cell(write))
            {
                continue;
            }
            let again = later.relation(write, scop).reverse();
            for earlier in &scop.statements {
                for first in earlier.body.writes.iter().filter(|first| first.access.array == write.array) {
                    let same_cell = earlier.relation(&first.access, scop).apply_range(&again);
                    if in_source_order(scop, earlier, later, &same_cell)?.is_some() {
                        return Ok(true);
                    }
                }
            }
        }
    }
    Ok(false)
}
