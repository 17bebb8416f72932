//! Keep an accumulator in the array cell that it starts from or ends up in.
//!
//! ```text
//! t[i] = c[i];
//! for (k...) t[i] += a[i][k];      =>      for (k...) c[i] += a[i][k];
//! c[i] = t[i];
//! ```
//!
//! This undoes register promotion, and spares the temporary its storage. It is legal when nothing needs the
//! cell's old content meanwhile and the source writes the cell anyway, which the checker decides.

use crate::check::Proved;
use crate::dependence::dataflow::{Producer, origins};
use crate::model::{Access, ArrayId, Result, Scop, Statement};
use itertools::Itertools;
use polly_isl::Dim;

/// In a shallower nest a temporary needs little storage, and in a deeper one the check is dear: there only copies count.
const FINISHED_DEPTH: usize = 3;

/// With `in_solves`, also where the sum is finished by more than a copy.
pub(super) fn map_onto_arrays(mut scop: Proved, in_solves: bool) -> Result<Proved> {
    for temporary in scop.array_ids() {
        if !scop.array(temporary).is_temporary() || scop.array(temporary).live_out {
            continue;
        }
        for home in homes(&scop, temporary, in_solves)? {
            if scop.relocate(temporary, &home)? {
                break;
            }
        }
    }
    Ok(scop)
}

/// The cells that `temporary` is copied to or from, as functions of its own dimensions, those of the deepest and
/// last copies first.
fn homes(scop: &Scop, temporary: ArrayId, in_solves: bool) -> Result<Vec<Access>> {
    let mut homes: Vec<Access> = Vec::new();
    let deepest = scop.users(temporary).map(Statement::depth).max().unwrap_or(0);
    let rank = |statement: &&Statement| (statement.copied().is_none(), std::cmp::Reverse(statement.depth()));
    for statement in scop.statements.iter().rev().sorted_by_key(rank) {
        // A sum that is finished by a division, say, can wait in its cell too. That frees the loops around it.
        let is_finish =
            in_solves && deepest == FINISHED_DEPTH && deepest > statement.depth() && statement.body.condition.is_none();
        let only_temporary =
            || statement.reads().filter(|(_, read)| scop.array(read.array).is_temporary()).exactly_one().ok();
        let finished = || {
            only_temporary().filter(|_| is_finish && statement.reads().all(|(_, read)| !statement.writes(read.array)))
        };
        let (Some((_, read)), [write]) = (statement.copied().or_else(finished), &statement.body.writes[..]) else {
            continue;
        };
        let write = Some(&write.access).filter(|write| write.element == read.element);
        let Some((own, other)) = write.map(|write| if read.array == temporary { (read, write) } else { (write, read) })
        else {
            continue;
        };
        if statement.copied().is_none() && !is_fed_back(scop, statement)? {
            continue;
        }
        if own.array != temporary || other.array == temporary || other.width(scop) != 1 || other.is_streaming {
            continue;
        }
        let dims = own.subscripts.len();
        let mut usable = scop.is_written(other.array) && plainly_indexed(scop, temporary)?;
        for subscript in &other.subscripts {
            usable &= dims <= statement.depth() && !subscript.involves_dims(Dim::In, dims, statement.depth() - dims)?;
        }
        if usable {
            let home = Access { subscripts: other.subscripts.iter().map(|f| f.resized(dims)).collect(), ..*other };
            if !homes.iter().any(|known| known.same_cell(&home)) {
                homes.push(home);
            }
        }
    }
    Ok(homes)
}

/// Whether a deeper statement reads what `finish` writes, as in a solve. Otherwise the temporary pins less of the order
/// than the cell would.
fn is_fed_back(scop: &Scop, finish: &Statement) -> Result<bool> {
    for reader in scop.statements.iter().filter(|reader| reader.depth() > finish.depth()) {
        for read in reader.touches(scop, |array| finish.writes(array)).iter().filter(|touch| !touch.is_write()) {
            for (producer, pairs) in origins(scop, reader, read)? {
                if matches!(producer, Producer::Write(id, _) if id == finish.id) && !pairs.is_empty()? {
                    return Ok(true);
                }
            }
        }
    }
    Ok(false)
}

/// Whether every access to `temporary` is subscripted by its statement's outermost counters.
fn plainly_indexed(scop: &Scop, temporary: ArrayId) -> Result<bool> {
    let accesses = scop.statements.iter().flat_map(Statement::accesses);
    for (_, access) in accesses.filter(|(_, access)| access.array == temporary) {
        for dim in 0..access.subscripts.len() {
            if access.counter_of(dim)? != Some(dim) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
