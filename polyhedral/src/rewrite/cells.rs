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
use crate::model::{Access, ArrayId, Result, Scop, Statement};
use itertools::Itertools;
use polly_isl::Dim;

pub(super) fn map_onto_arrays(mut scop: Proved) -> Result<Proved> {
    for temporary in scop.array_ids() {
        if !scop.array(temporary).is_temporary() || scop.array(temporary).live_out {
            continue;
        }
        for home in homes(&scop, temporary)? {
            if scop.relocate(temporary, &home)? {
                break;
            }
        }
    }
    Ok(scop)
}

/// The cells that `temporary` is copied to or from, as functions of its own dimensions, those of the deepest and
/// last copies first.
fn homes(scop: &Scop, temporary: ArrayId) -> Result<Vec<Access>> {
    let mut homes: Vec<Access> = Vec::new();
    for statement in scop.statements.iter().rev().sorted_by_key(|statement| std::cmp::Reverse(statement.depth())) {
        let Some((_, read)) = statement.copied() else { continue };
        let write = &statement.body.writes[0].access;
        let (own, other) = if read.array == temporary { (read, write) } else { (write, read) };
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
