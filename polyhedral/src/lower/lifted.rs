//! Domains with a further dimension for some tile loops, so that each instance knows its tiles.

use crate::model::{Result, Statement};
use crate::schedule::Loop;
use itertools::Itertools;
use polly_isl::{Aff, PwAff, Set};

pub(super) fn lifted(statement: &Statement, tiles: &[&Loop]) -> Result<Set> {
    let dims = statement.depth() + tiles.len();
    let lifted = tiles.iter().enumerate().fold(statement.domain.resized(dims), |domain, (index, outer)| {
        let start = PwAff::variable(dims, statement.depth() + index).scale(outer.tile.into());
        let row = outer.rows[&statement.id].function().resized(dims);
        domain
            .intersect(&start.le_set(&row))
            .intersect(&row.lt_set(&start.add(&PwAff::constant(dims, outer.tile.into()))))
    });
    // What was split by chunks has divisions in its domain, and is plain once its chunk has a name.
    let Some((index, chunks)) = tiles.iter().find_position(|outer| outer.is_exact) else { return Ok(lifted) };
    let mut plain = lifted.remove_divs();
    // Direction 0 bounds the chunk itself, which most of the other bounds then follow from.
    for (counter, direction) in (0..statement.depth()).cartesian_product([1, -1]).chain([(0, 0)]) {
        let mut coefficients = vec![0; dims];
        (coefficients[counter], coefficients[statement.depth() + index]) = (direction, -chunks.tile);
        for offset in [Aff::linear(&coefficients, 0), Aff::linear(&coefficients, 0).neg()] {
            if let Some(least) = lifted.min_val(&offset).to_bound()? {
                plain = plain.intersect(&PwAff::constant(dims, least).le_set(&offset.to_pw_aff()));
            }
        }
    }
    Ok(if plain.is_subset(&lifted)? { plain.remove_redundancies().coalesce() } else { lifted })
}
