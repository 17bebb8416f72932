//! Split an innermost loop at the one iteration that writes a cell which all iterations read.
//!
//! ```text
//! for (j = 0; j < n; j++)           for (j = 0; j < k; j++) a[j] = f(a[j], a[k]);
//!   a[j] = f(a[j], a[k]);     =>    a[k] = f(a[k], a[k]);
//!                                   for (j = k + 1; j < n; j++) a[j] = f(a[j], a[k]);
//! ```
//!
//! The cell is constant on either side, so both vectorize. As with [borders](super::borders), nothing is reordered.

use crate::Result;
use crate::model::{Scop, Statement};
use itertools::Itertools;
use polly_isl::{Dim, Set};

/// The instances before, at and after the pivot; nothing if there is none.
pub(super) fn parts(scop: &Scop, statement: &Statement) -> Result<Vec<Set>> {
    let is_alone = scop.statements.iter().all(|other| other.id == statement.id || other.loops != statement.loops);
    // Masked stores lose to a branch that is rarely taken.
    if !is_alone || statement.body.condition.is_some() {
        return Ok(Vec::new());
    }
    let (inner, facts) = (statement.depth() - 1, scop.facts());
    for (write, (_, read)) in statement.body.writes.iter().cartesian_product(statement.reads().collect_vec()) {
        if read.array != write.access.array {
            continue;
        }
        let pairs = write.access.subscripts.iter().zip(&read.subscripts);
        let Ok((moving, still)) = pairs.filter(|(a, b)| a.plain_is_equal(b) != Ok(true)).exactly_one() else {
            continue;
        };
        if !moving.involves_dims(Dim::In, inner, 1)? || still.involves_dims(Dim::In, inner, 1)? {
            continue;
        }
        let sides = [moving.lt_set(still), moving.eq_set(still), still.lt_set(moving)];
        let parts = sides.map(|side| statement.domain.intersect(&side).coalesce());
        let mut is_inside = true;
        for part in &parts {
            is_inside &= part.piece_count()? == 1 && !part.intersect_params(&facts).is_empty()?;
        }
        if is_inside {
            return Ok(parts.into());
        }
    }
    Ok(Vec::new())
}
