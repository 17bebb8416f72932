//! Frees the contractions inside factorizations and solves for a matrix kernel.
//!
//! ```text
//! for (k) for (i > k) for (j > k)         for (K) {
//!   a[i][j] -= a[i][k] * a[k][j];    =>     the instances with i or j in K, in their order;
//!                                           all others, as a matrix kernel;  }
//! ```
//!
//! The second part reads only cells that the first has finished, and nothing in the chunk reads what it writes.
//! Splitting is always legal; whether the parts can run in this order is for the dependences to say.

use super::contraction::Contraction;
use super::edges::Edges;
use crate::check::Proved;
use crate::model::Result;
use crate::schedule::Row;
use itertools::Itertools;
use polly_isl::{PwAff, Set};

/// Deep enough for the matrix kernel to pay, and narrow enough that little is left outside it.
const CHUNK: i64 = 48;

/// The model with each contraction that reads its own results split by chunks of its depth, if it has any.
pub(super) fn split_updates(scop: &Proved, edges: &Edges) -> Result<Option<Proved>> {
    let mut split = None::<Proved>;
    for statement in &scop.statements {
        let Some(found) = Contraction::recognize(scop, statement, (1 << statement.depth()) - 1)? else { continue };
        let (Some(_), &[summed]) = (found.row, &found.depths[..]) else { continue };
        let written = &statement.body.writes[0].access;
        let mut crossing = Vec::new();
        for (_, read) in statement.reads().filter(|(_, read)| read.array == written.array) {
            for dim in 0..read.subscripts.len() {
                let moves = |function: &PwAff, counter| function.involves_dims(polly_isl::Dim::In, counter, 1);
                for counter in found.axes() {
                    if moves(&read.subscripts[dim], summed)? && moves(&written.subscripts[dim], counter)? {
                        crossing.push((read.subscripts[dim].clone(), written.subscripts[dim].clone()));
                    }
                }
            }
        }
        let row = Row::new(statement.depth(), Some(summed));
        let own = edges.among(&[statement.id]);
        let backwards = own
            .binding()
            .map(|edge| edge.least_distance(&row, &row))
            .process_results(|mut all| all.any(|least| least < Some(0)))?;
        if crossing.is_empty() || backwards {
            continue;
        }
        let split = split.get_or_insert_with(|| scop.clone());
        split.suggest_chunks(statement.loops[summed], CHUNK);
        let depth = PwAff::variable(statement.depth(), summed);
        for (read, written) in crossing {
            // The depth at which the written cell is read, if `read` goes up or down with the depth.
            let rises = !read.sub(&depth).involves_dims(polly_isl::Dim::In, summed, 1)?;
            let reached = if rises { depth.add(&written).sub(&read) } else { depth.sub(&written).add(&read) };
            let inside: Set = reached.floor_div(CHUNK.into()).eq_set(&depth.floor_div(CHUNK.into()));
            split.carve(&[(statement.id, inside)])?;
        }
    }
    Ok(split)
}
