//! Which write each read sees, and which writes are the last.

use crate::model::{ArrayId, Result, Scop, Slot, Statement, StmtId, Touch};
use polly_isl::{Map, Set};

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Producer {
    /// This write of a statement.
    Write(StmtId, Slot),
    /// The array's content on entry.
    Initial(ArrayId),
}

/// The producers of a read, each with the relation `reader -> write instance`, or `reader -> cell` for `Initial`.
pub type Origins = Vec<(Producer, Map)>;

/// The origins of a read by `reader`. With no reader, `read` is a relation that is looked up after the region.
fn trace(scop: &Scop, reader: Option<&Statement>, array: ArrayId, read: &Map) -> Result<Origins> {
    let mut sites: Vec<(usize, Touch)> = Vec::new();
    for (position, statement) in scop.statements.iter().enumerate().filter(|(_, other)| other.writes(array)) {
        let writes = statement.touches(scop, |other| other == array).into_iter().filter(Touch::is_write);
        sites.extend(writes.map(|write| (position, write)));
    }
    // The search is dear, and of the copies in an unrolled body most write other cells.
    if sites.len() > 2 {
        let cells = read.range();
        sites.retain(|(_, write)| write.relation.range().is_disjoint(&cells) != Ok(true));
    }
    let reader_position = reader.and_then(|statement| scop.position(statement.id));
    let position = |site: usize| sites.get(site).map(|(position, _)| *position).or(reader_position);
    let order = |a: usize, b: usize| match (position(a), position(b)) {
        // Within a statement the read, which has the last index, comes first.
        (Some(x), Some(y)) => {
            let shared = scop.statements[x].shared_loops(&scop.statements[y]);
            (shared, x < y || (x == y && b != sites.len() && (a < b || a == sites.len())))
        }
        (first, _) => (0, first.is_some()),
    };
    let writes: Vec<Map> = sites.iter().map(|(_, write)| write.relation.clone()).collect();
    let flow = polly_isl::last_writers(read, &writes, order)?;
    let written = flow.sources.into_iter().map(|(site, map)| {
        (Producer::Write(scop.statements[sites[site].0].id, sites[site].1.slot), map.reverse().coalesce())
    });
    let mut origins = Origins::new();
    for (producer, map) in written.chain([(Producer::Initial(array), flow.unwritten.coalesce())]) {
        if !map.is_empty()? {
            origins.push((producer, map));
        }
    }
    Ok(origins)
}

/// The producers of the values that `read` sees.
pub fn origins(scop: &Scop, reader: &Statement, read: &Touch) -> Result<Origins> {
    trace(scop, Some(reader), read.array, &read.relation)
}

/// The origins of the given cells' values after the region.
pub fn final_origins(scop: &Scop, array: ArrayId, cells: &Set) -> Result<Origins> {
    trace(scop, None, array, &cells.identity())
}

/// The cells of `array` that the region may write, or `None` if there are none.
pub fn written_cells(scop: &Scop, array: ArrayId) -> Option<Set> {
    let touches = scop.statements.iter().flat_map(|statement| statement.touches(scop, |other| other == array));
    touches.filter(Touch::is_write).map(|write| write.relation.range()).reduce(|all, next| all.union(&next).coalesce())
}
