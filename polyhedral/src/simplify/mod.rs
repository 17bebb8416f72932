//! Rewrites of the model that keep the source's order and free the scheduler's hands.

mod borders;
mod cells;
mod copies;
mod dead;
mod merge;
mod pivots;
mod tables;

pub use borders::peel;
pub use dead::remove_dead_code;
pub use tables::counters_used;
pub(crate) use tables::extracted;
pub use tables::tabulate;

use crate::model::{Scop, Statement, param_ranges};
use crate::{Options, Result};
use polly_isl::Set;

/// Takes the scalars that LLVM's earlier passes made and puts them back where they came from, as far as it can.
pub fn simplify(scop: &Scop, options: &Options) -> Result<Scop> {
    let mut scop = without_unread_temporaries(under_assumptions(scop)?);
    scop = copies::forward(scop)?;
    if options.map_scalars {
        scop = cells::map_onto_arrays(scop)?;
    }
    merge::merge_neighbours(scop)
}

/// Drops what the guard rules out from the domains, and the statements that are left with no instance.
fn under_assumptions(scop: &Scop) -> Result<Scop> {
    let scop = &Scop { assumed: possible_cases(scop)?, ..scop.clone() };
    let facts = scop.facts();
    let mut statements: Vec<Statement> = Vec::new();
    for statement in &scop.statements {
        let reached = statement.domain.intersect_params(&facts).coalesce();
        if !reached.is_empty()? {
            let domain = reached.gist_params(&facts).coalesce().drop_unused_params();
            statements.push(Statement { domain, ..statement.restricted(reached) });
        }
    }
    Ok(Scop { statements, ..scop.clone() })
}

/// The assumptions without cases such as `n >= 2^31` for an `int`, which would split every domain in two.
fn possible_cases(scop: &Scop) -> Result<Set> {
    if scop.assumed.piece_count()? < 2 {
        return Ok(scop.assumed.clone());
    }
    let ranges = param_ranges(&scop.params, &scop.assumed.used_params()?);
    let mut possible: Option<Set> = None;
    for case in scop.assumed.pieces()? {
        if !case.is_disjoint(&ranges)? {
            possible = Some(possible.map_or(case.clone(), |all| all.union(&case)));
        }
    }
    Ok(possible.unwrap_or_else(|| scop.assumed.clone()))
}

/// Removes the writes to temporaries that no other result needs, and the statements that then do nothing.
fn without_unread_temporaries(mut scop: Scop) -> Scop {
    let mut needed: Vec<bool> = scop.arrays.iter().map(|array| array.live_out || !array.is_temporary()).collect();
    loop {
        let useful = |statement: &&Statement| {
            statement.body.sets_errno() || statement.body.writes.iter().any(|write| needed[write.access.array.index()])
        };
        let reads = scop.statements.iter().filter(useful).flat_map(Statement::reads);
        let missing: Vec<usize> = reads.map(|(_, read)| read.array.index()).filter(|&array| !needed[array]).collect();
        if missing.is_empty() {
            break;
        }
        missing.into_iter().for_each(|array| needed[array] = true);
    }
    for statement in &mut scop.statements {
        if statement.body.writes.iter().any(|write| !needed[write.access.array.index()]) {
            statement.body.writes.retain(|write| needed[write.access.array.index()]);
            statement.body = statement.body.pruned();
        }
    }
    scop.statements.retain(|statement| statement.body.roots().next().is_some());
    scop
}

/// Writes a single-valued relation as one affine function per output, if it is that simple.
fn as_subscripts(relation: &polly_isl::Map) -> Result<Option<Vec<polly_isl::PwAff>>> {
    let hull = relation.affine_hull();
    if !hull.is_single_valued()? {
        return Ok(None);
    }
    let mut subscripts = Vec::new();
    for function in hull.functions()? {
        let [(_, only)] = &function.pieces()?[..] else { return Ok(None) };
        subscripts.push(only.to_pw_aff().drop_unused_params());
    }
    Ok(Some(subscripts))
}
