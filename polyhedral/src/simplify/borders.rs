//! Peel the ends off an innermost loop whose subscripts are clamped, so that the rest vectorizes.
//!
//! ```text
//! for (x = 0; x < w; x++)                 for (x = 0; x < w - 1; x++) b[x] = a[x + 1];
//!   b[x] = a[min(x + 1, w - 1)];    =>    b[w - 1] = a[w - 1];
//! ```
//!
//! The pieces of a statement share no instance and keep its place in the source, so nothing is reordered.

use super::pivots;
use crate::Result;
use crate::cost::Extents;
use crate::model::{Scop, Statement};
use polly_isl::{Dim, Set};

/// A part of the loop with more iterations than this is no border.
const MAX_WIDTH: i64 = 8;
/// Each piece is a copy of the body.
const MAX_PIECES: usize = 5;
const MAX_STATEMENTS: usize = 32;

/// The model with the odd iterations of innermost loops in statements of their own, or `None` if there are none.
pub fn peel(scop: &Scop) -> Result<Option<Scop>> {
    let (facts, mut result) = (scop.facts(), scop.clone());
    let is_innermost = |statement: &&Statement| {
        let is_deeper =
            |other: &Statement| other.depth() > statement.depth() && other.loops.starts_with(&statement.loops);
        statement.depth() > 0 && !scop.statements.iter().any(is_deeper)
    };
    for statement in scop.statements.iter().filter(is_innermost) {
        let parts = match interior_and_borders(statement)? {
            Some(parts) => parts,
            None => pivots::parts(scop, statement)?,
        };
        if parts.is_empty() || parts.len() > MAX_PIECES || result.statements.len() + parts.len() > MAX_STATEMENTS {
            continue;
        }
        let Some(mut position) = result.position(statement.id) else { continue };
        result.statements[position] = statement.restricted(parts[0].clone());
        for part in &parts[1..] {
            if !part.intersect_params(&facts).is_empty()? {
                position += 1;
                let piece = Statement { id: result.fresh_statement_id(), ..statement.restricted(part.clone()) };
                result.statements.insert(position, piece);
            }
        }
    }
    Ok((result.statements.len() > scop.statements.len()).then_some(result))
}

/// Disjoint parts of the domain, the interior first.
fn interior_and_borders(statement: &Statement) -> Result<Option<Vec<Set>>> {
    let (depth, inner) = (statement.depth(), statement.depth() - 1);
    let is_short = |part: &Set| {
        Ok::<_, crate::Error>(Extents::new(part, depth).of(inner, |dim| dim < inner)?.is_some_and(|n| n <= MAX_WIDTH))
    };
    let mut interior = statement.domain.clone();
    let mut is_peeled = false;
    for subscript in statement.accesses().flat_map(|(_, access)| &access.subscripts) {
        if subscript.piece_count()? == 1 {
            continue;
        }
        for (case, _) in subscript.pieces()? {
            if !case.involves_dims(Dim::Out, inner, 1)? || case.is_disjoint(&interior)? {
                continue;
            }
            let rest = interior.subtract(&case).coalesce();
            // A remainder with strides or holes, as from `x % 2`, would be no better a loop.
            if is_short(&interior.intersect(&case))? && rest.piece_count()? == 1 && !is_short(&rest)? {
                (interior, is_peeled) = (rest, true);
            }
        }
    }
    if !is_peeled || interior.is_empty()? {
        return Ok(None);
    }
    let (mut left, mut parts) = (statement.domain.subtract(&interior).coalesce(), vec![interior]);
    // The pieces of a coalesced set may overlap.
    while parts.len() <= MAX_PIECES && !left.is_empty()? {
        let border = left.pieces()?.swap_remove(0);
        left = left.subtract(&border).coalesce();
        parts.push(border);
    }
    Ok(Some(parts))
}
