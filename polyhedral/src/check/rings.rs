//! Keeps only a few rows of a local array, once fusion has brought its writers and readers into one loop.
//!
//! ```text
//! for (i) { t[i][..] = f(a[i]); b[i - 1][..] = g(t[i - 1], t[i]); }     =>     the same with t[i % 2]
//! ```
//!
//! The ring is the array's own first rows, so it needs no memory. It is legal if nothing reads the array afterwards, no
//! read sees a value from before, and each row's last use is in an earlier iteration than the first use of its heir.

use crate::dependence::dataflow::{Producer, origins};
use crate::model::{ArrayId, Result, Scop};
use crate::schedule::Tree;
use itertools::Itertools;
use polly_isl::{Dim, Set};

/// More rows than this would not stay in the cache.
const MAX_ROWS: i128 = 16;

/// The rows that are enough for `array`, if it can be a ring.
pub(super) fn ring_rows(scop: &Scop, tree: &Tree, array: ArrayId) -> Result<Option<i64>> {
    let is_grid = scop.array(array).layout().is_some_and(|layout| !layout.has_rows() && layout.strides.len() >= 2);
    let users = scop.users(array).collect_vec();
    if scop.array(array).live_out || !is_grid || users.is_empty() {
        return Ok(None);
    }
    let shared = tree.shared_loops(&users.iter().map(|user| user.id).collect_vec());
    // Rows take turns, so the loop must be run in its order.
    let Some(outer) = shared.first().filter(|outer| !outer.is_threaded && !outer.has_lanes()) else { return Ok(None) };
    let (mut ages, mut cells) = (Vec::new(), None::<Set>);
    for user in &users {
        let loops = tree.shared_loops(&[user.id]);
        if loops.len() < 2
            || loops.iter().any(|each| each.has_lanes())
            || (user.body.condition.is_some() && user.writes(array))
        {
            return Ok(None);
        }
        for (_, access) in user.accesses().filter(|(_, access)| access.array == array) {
            let age = user.domain.apply(&outer.rows[&user.id].function().sub(&access.subscripts[0]).to_map());
            ages.extend([age.dim_min_val(0).to_bound()?, age.dim_max_val(0).to_bound()?]);
            let own = user.relation(access, scop).range();
            cells = Some(cells.map_or(own.clone(), |all| all.union(&own)));
        }
    }
    let span = ages.into_iter().collect::<Option<Vec<_>>>().and_then(|ages| ages.into_iter().minmax().into_option());
    let rows = span.map(|(least, most)| most - least + i128::from(outer.tile)).filter(|&rows| rows <= MAX_ROWS);
    let Some((rows, cells)) = rows.zip(cells) else { return Ok(None) };
    for user in &users {
        for read in user.touches(scop, |other| other == array).iter().filter(|touch| !touch.is_write()) {
            for (producer, pairs) in origins(scop, user, read)? {
                if matches!(producer, Producer::Initial(_)) && !pairs.intersect_params(&scop.facts()).is_empty()? {
                    return Ok(None);
                }
            }
        }
    }
    // The first rows must have all the columns that later ones do.
    let (cells, rank) = (cells.coalesce().intersect_params(&scop.facts()), cells.dim(Dim::Out)?);
    let all_rows = cells.project_out(Dim::Out, 1, rank - 1).add_dims(Dim::Out, rank - 1);
    let is_box =
        all_rows.intersect(&cells.project_out(Dim::Out, 0, 1).insert_dims(Dim::Out, 0, 1)).is_subset(&cells)?;
    Ok((is_box && cells.remove_divs().is_subset(&cells)?).then(|| (rows as u64).next_power_of_two() as i64))
}
