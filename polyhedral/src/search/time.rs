//! Tiles the time loop of a stencil too, so that a block of the grid takes several steps while it is in the cache.
//!
//! ```text
//! for (t...) {                                  for (T) for (I) for (t in T) {
//!   for (i...) b[i] = a[i - 1] + a[i + 1];        for (i : 2t + i in I) b[i] = a[i - 1] + a[i + 1];
//!   for (i...) a[i] = b[i];               =>      for (i : 2t + i + 1 in I) a[i] = b[i];
//! }                                             }
//! ```
//!
//! Each space row is skewed by time, and shifted for each statement, until no dependence runs backwards in it. Then
//! none leads to an earlier tile, and within a tile the instances keep the source's order.

use super::edges::Edges;
use super::rows::first_legal;
use crate::cost::CostModel;
use crate::model::{Options, Result, Scop, Statement, StmtId};
use crate::schedule::{Carries, Row, Rows, Tree};
use itertools::Itertools;

/// Enough for two sweeps that each reach two cells away.
const MAX_SKEW: i64 = 4;
const TIME_STEPS: i64 = 32;
/// A tile's rows are long, for the sake of the vector loop and the prefetcher.
const ROW_BYTES: i64 = 4096;
/// The tile's size along the other loops of a plane, and of a volume. One step of a plane's tile has rows of half that
/// length, and stays in the first cache. Threads need more work between their meetings.
const PLANE_ROWS: i64 = 8;
const SHARED_ROWS: i64 = 32;
/// The same for a table that is filled once.
const TABLE_ROWS: i64 = 64;
const VOLUME_ROWS: i64 = 16;
/// Less data than this stays in the last cache, where skewed tiles only add overhead.
const LEAST_BYTES: f64 = 4e6;

/// `tree` with its outermost loops tiled in time where that pays, and the statements in those. For threads, a nest
/// without a parallel loop gets such tiles too, since they can run as a wavefront.
pub(super) fn tile_time(
    scop: &Scop,
    tree: &Tree,
    edges: &Edges,
    cost: &CostModel,
    (options, uses_threads): (&Options, bool),
) -> Result<Option<(Tree, Vec<StmtId>)>> {
    let (mut parts, mut in_time, mut has_changed) = (tree.clone().into_parts(), Vec::new(), false);
    for part in &mut parts {
        let members = part.statements().into_iter().map(|id| scop.statement(id)).collect_vec();
        let Some(lead) = members.iter().max_by(|a, b| cost.weight(a.id, 0).total_cmp(&cost.weight(b.id, 0))) else {
            continue;
        };
        // Under skewed tiles a scalar would be expanded in full.
        let has_scalars = |member: &Statement| member.accesses().any(|(_, a)| scop.array(a.array).is_temporary());
        let suits = |member: &&Statement| member.shared_loops(lead) > 0 && !has_scalars(member);
        let is_serial = uses_threads && part.loops().iter().all(|each| each.carries != Carries::Nothing);
        let repeats = (3..=4).contains(&lead.depth()) && sweeps(lead)?;
        if !(repeats || (is_serial && lead.depth() == 2)) || !members.iter().all(suits) || part.has_lanes() {
            continue;
        }
        if repeats && cost.instances(lead.id, 1) < least_grid(scop, lead) {
            continue;
        }
        let (edges, size) =
            (edges.among(&part.statements()), |counter| tile_size(lead, counter, options, uses_threads));
        if let Some(tiled) = tiled(scop, &members, (lead, is_serial), &edges, size)?
            && (is_serial || cost.cycles(&tiled) < cost.cycles(part))
        {
            in_time.extend(tiled.statements().into_iter().filter(|_| repeats));
            has_changed = true;
            *part = tiled;
        }
    }
    Ok(has_changed.then(|| (Tree::sequence(parts), in_time)))
}

/// The cells in one step of `lead` from which the arrays of its nest overflow the cache.
pub(super) fn least_grid(scop: &Scop, lead: &Statement) -> f64 {
    let nest = scop.statements.iter().filter(|other| other.shared_loops(lead) > 0);
    let arrays = nest.flat_map(Statement::accesses).map(|(_, access)| access).unique_by(|access| access.array);
    LEAST_BYTES / arrays.map(|access| access.element.bytes).sum::<i64>().max(1) as f64
}

/// Whether the outermost loop repeats the statement on the same cells.
fn sweeps(statement: &Statement) -> Result<bool> {
    for subscript in statement.accesses().flat_map(|(_, access)| &access.subscripts) {
        if subscript.involves_dims(polly_isl::Dim::In, 0, 1)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn tiled(
    scop: &Scop,
    members: &[&Statement],
    (lead, is_for_threads): (&Statement, bool),
    edges: &Edges,
    size: impl Fn(usize) -> i64,
) -> Result<Option<Tree>> {
    let is_member = |id: StmtId| members.iter().any(|member| member.id == id).then_some(id);
    let Some(points) = Tree::source(scop).renamed(&is_member) else { return Ok(None) };
    let points = edges.annotate(points)?;
    // A sweep in place waits for its arithmetic, not for memory.
    if !is_for_threads && points.shared_loops(&[lead.id]).last().is_none_or(|inner| inner.carries == Carries::Cycle) {
        return Ok(None);
    }
    let mut band: Vec<Rows> =
        vec![members.iter().map(|member| (member.id, Row::new(member.depth(), Some(0)))).collect()];
    for counter in 1..lead.depth() {
        let Some(rows) = skewed(members, lead, counter, &band, edges)? else { return Ok(None) };
        band.push(rows);
    }
    // The ordinary scheduler has weighed the tiles that need no skew.
    if !is_for_threads && band.iter().all(|rows| rows[&lead.id].as_counter().is_some()) {
        return Ok(None);
    }
    let mut loops = band.into_iter().enumerate().collect_vec();
    // Tiles that follow each other down the columns share most of their rows.
    if lead.depth() > 2 {
        loops[1..].rotate_right(1);
    }
    let tree = loops.into_iter().rev().fold(points, |body, (counter, rows)| body.inside(rows, size(counter)));
    edges.annotate(tree).map(Some)
}

/// The least skewed legal rows that step through the lead's `counter`. Others use a counter that `band` has not.
fn skewed(
    members: &[&Statement],
    lead: &Statement,
    counter: usize,
    band: &[Rows],
    edges: &Edges,
) -> Result<Option<Rows>> {
    // A sweep in place that reads the next column of the row above must be skewed by its rows too.
    for (skewing, factor) in
        [&band[..1], band].into_iter().dedup_by(|a, b| a.len() == b.len()).cartesian_product(0..=MAX_SKEW)
    {
        let choices = |member: &&Statement| {
            let is_free = |&own: &usize| band.iter().all(|rows| rows[&member.id].coefficients[own] == 0);
            let counters = match member.id == lead.id {
                true => vec![Some(counter)],
                false => (1..member.depth()).filter(is_free).map(Some).chain([None]).collect(),
            };
            let row = |own| {
                skewing.iter().fold(Row::new(member.depth(), own), |row, outer| row.plus(&outer[&member.id], factor))
            };
            (member.id, counters.into_iter().map(row).collect())
        };
        let lead_first = members.iter().sorted_by_key(|member| member.id != lead.id);
        if let Some(rows) = first_legal(lead_first.map(choices).collect(), edges)? {
            return Ok(Some(rows));
        }
    }
    Ok(None)
}

fn tile_size(lead: &Statement, counter: usize, options: &Options, uses_threads: bool) -> i64 {
    let widest = lead.accesses().map(|(_, access)| access.element.bytes).fold(1, i64::max);
    let computed = match lead.depth() {
        2 if counter == 0 => TABLE_ROWS,
        _ if counter == 0 => TIME_STEPS,
        depth @ (2 | 3) if counter + 1 == depth => ROW_BYTES / 2 / widest,
        depth if counter + 1 == depth => ROW_BYTES / widest,
        3 if uses_threads => SHARED_ROWS,
        3 => PLANE_ROWS,
        _ => VOLUME_ROWS,
    };
    options.tile_size(counter).map_or(computed, i64::from).max(2)
}
