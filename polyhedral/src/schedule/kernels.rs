//! Hands contractions to the matrix kernel, and frees those inside factorizations and solves for it.
//!
//! ```text
//! for (k) for (i > k) for (j > k)         for (K) {
//!   a[i][j] -= a[i][k] * a[k][j];    =>     the instances with i or j in K, in their order;
//!                                           all others, as a kernel;  }
//! ```
//!
//! The second part reads only cells that the first has finished, and nothing in the block reads what it writes.
//! Splitting is always legal; whether the parts can run in this order is for the dependences to say.

use super::edges::Edges;
use super::split::carve;
use super::{Carries, Loop, Row, Rows, Style, Tree};
use crate::Result;
use crate::contraction::Contraction;
use crate::model::{Scop, Statement};
use itertools::Itertools;
use polly_isl::{PwAff, Set};

/// Deep enough for the kernel to pay, and narrow enough that little is left outside it.
const BLOCK: i64 = 48;

/// The kernel's three loops, if `edges` leave its rows and columns independent.
pub(super) fn loops(statement: &Statement, contraction: &Contraction, edges: &Edges) -> Result<Option<Tree>> {
    let rows = |counter| Rows::from([(statement.id, Row::new(statement.depth(), Some(counter)))]);
    for counter in [contraction.row, contraction.column] {
        if edges.carried(&rows(counter), &[statement.id])? != Carries::Nothing {
            return Ok(None);
        }
    }
    let wrap = |body, counter| Loop { style: Style::Kernel, ..Loop::new(rows(counter), 1, body) }.into();
    Ok(Some(contraction.counters().into_iter().rev().fold(Tree::Leaf(statement.id), wrap)))
}

/// The model with each contraction that reads its own results split by blocks of its depth, if it has any.
pub fn split_updates(scop: &Scop, edges: &Edges) -> Result<Option<Scop>> {
    let mut split = None::<Scop>;
    for statement in &scop.statements {
        let Some(found) = Contraction::recognize(scop, statement, (1 << statement.depth()) - 1)? else { continue };
        let written = &statement.body.writes[0].access;
        let mut crossing = Vec::new();
        for (_, read) in statement.reads().filter(|(_, read)| read.array == written.array) {
            for dim in 0..read.subscripts.len() {
                let moves = |function: &PwAff, counter| function.involves_dims(polly_isl::Dim::In, counter, 1);
                for counter in [found.row, found.column] {
                    if moves(&read.subscripts[dim], found.depth)? && moves(&written.subscripts[dim], counter)? {
                        crossing.push((read.subscripts[dim].clone(), written.subscripts[dim].clone()));
                    }
                }
            }
        }
        let row = Row::new(statement.depth(), Some(found.depth));
        let own = edges.among(&[statement.id]);
        let backwards = own
            .binding()
            .map(|edge| edge.least_distance(&row, &row))
            .process_results(|mut all| all.any(|least| least < Some(0)))?;
        if crossing.is_empty() || backwards {
            continue;
        }
        let split = split.get_or_insert_with(|| scop.clone());
        split.loops[statement.loops[found.depth].index()].block = Some(BLOCK);
        let depth = PwAff::variable(statement.depth(), found.depth);
        for (read, written) in crossing {
            // The depth at which the written cell is read, if `read` goes up or down with the depth.
            let rises = !read.sub(&depth).involves_dims(polly_isl::Dim::In, found.depth, 1)?;
            let reached = if rises { depth.add(&written).sub(&read) } else { depth.sub(&written).add(&read) };
            let inside: Set = reached.floor_div(BLOCK.into()).eq_set(&depth.floor_div(BLOCK.into()));
            carve(split, &[(statement.id, inside)])?;
        }
    }
    Ok(split)
}
