//! Takes the odd iterations out of an innermost loop, so that the rest vectorizes.
//!
//! ```text
//! for (x = 0; x < w; x++)                 for (x = 0; x < w - 1; x++) b[x] = a[x + 1];
//!   b[x] = a[min(x + 1, w - 1)];    =>    b[w - 1] = a[w - 1];
//!
//! for (j = 0; j < n; j++)                 for (j = 0; j < k; j++) a[j] = f(a[j], a[k]);
//!   a[j] = f(a[j], a[k]);           =>    a[k] = f(a[k], a[k]);
//!                                         for (j = k + 1; j < n; j++) a[j] = f(a[j], a[k]);
//! ```
//!
//! Iterations are odd if there are only a few of them, and the accesses behave otherwise there: a subscript has another
//! case, or a write meets a read. The pieces share no instance and keep their place, so nothing is reordered.

use crate::check::Proved;
use crate::model::{Extents, Result, Scop, Statement};
use itertools::Itertools;
use polly_isl::{Dim, Set};

/// More iterations than this are not odd.
const MAX_WIDTH: i64 = 8;
/// Each piece is a copy of the body.
const MAX_PIECES: usize = 5;
const MAX_STATEMENTS: usize = 32;

/// The model with the odd iterations of innermost loops in statements of their own, or `None` if there are none.
pub fn peel(model: &Proved) -> Result<Option<Proved>> {
    let mut result = model.clone();
    let is_innermost = |statement: &&Statement| {
        let is_deeper =
            |other: &Statement| other.depth() > statement.depth() && other.loops.starts_with(&statement.loops);
        statement.depth() > 0 && !model.statements.iter().any(is_deeper)
    };
    for statement in model.statements.iter().filter(is_innermost) {
        let parts = parts(model, statement)?;
        if parts.len() <= MAX_PIECES && result.statements.len() + parts.len() <= MAX_STATEMENTS {
            // The first part is what is left, and each piece goes just behind it.
            for part in parts.into_iter().skip(1).rev() {
                result.carve(&[(statement.id, part)])?;
            }
        }
    }
    Ok((result.statements.len() > model.statements.len()).then_some(result))
}

/// The sets of instances at which an access changes its behaviour, with the pieces that the rest may fall into.
fn turning_points(scop: &Scop, statement: &Statement) -> Result<Vec<(Set, usize)>> {
    let subscripts = statement.accesses().flat_map(|(_, access)| &access.subscripts);
    let mut points = Vec::new();
    for subscript in subscripts.filter(|subscript| subscript.piece_count() != Ok(1)) {
        // A rest with strides or holes, as from `x % 2`, would be no better a loop.
        points.extend(subscript.pieces()?.into_iter().map(|(case, _)| (case, 1)));
    }
    // A write that meets a read only matters if nothing else would keep the loop scalar.
    let is_alone = scop.statements.iter().all(|other| other.id == statement.id || other.loops != statement.loops);
    let writes = statement.body.writes.iter().filter(|_| is_alone && statement.body.condition.is_none());
    for (write, (_, read)) in writes.cartesian_product(statement.reads().collect_vec()) {
        let pairs = write.access.subscripts.iter().zip(&read.subscripts).filter(|_| read.array == write.access.array);
        if let Ok((moving, still)) = pairs.filter(|(a, b)| a.plain_is_equal(b) != Ok(true)).exactly_one()
            && !still.involves_dims(Dim::In, statement.depth() - 1, 1)?
        {
            points.push((moving.eq_set(still), 2));
        }
    }
    Ok(points)
}

/// Disjoint convex parts of the domain, an ordinary one first. Nothing if no iteration is odd.
fn parts(scop: &Scop, statement: &Statement) -> Result<Vec<Set>> {
    let (depth, inner) = (statement.depth(), statement.depth() - 1);
    let is_short = |part: &Set| -> Result<bool> {
        Ok(Extents::new(part, depth).of(inner, |dim| dim < inner)?.is_some_and(|width| width <= MAX_WIDTH))
    };
    let (mut ordinary, mut is_peeled) = (statement.domain.clone(), false);
    for (case, pieces) in turning_points(scop, statement)? {
        if !case.involves_dims(Dim::Out, inner, 1)? || case.is_disjoint(&ordinary)? {
            continue;
        }
        let rest = ordinary.subtract(&case).coalesce();
        if is_short(&ordinary.intersect(&case))? && rest.piece_count()? == pieces && !is_short(&rest)? {
            (ordinary, is_peeled) = (rest, true);
        }
    }
    let mut parts = Vec::new();
    for mut left in [ordinary.clone(), statement.domain.subtract(&ordinary).coalesce()] {
        // The pieces of a coalesced set may overlap.
        while is_peeled && parts.len() <= MAX_PIECES && !left.is_empty()? {
            let part = left.pieces()?.swap_remove(0);
            left = left.subtract(&part).coalesce();
            parts.push(part);
        }
    }
    Ok(parts)
}
