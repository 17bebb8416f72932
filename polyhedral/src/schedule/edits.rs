//! Edits of a schedule that ask nothing about dependences.

use super::rows::Rows;
use super::tree::{Loop, Tree};
use crate::model::{Result, Statement, StmtId};
use itertools::Itertools;
use polly_isl::{Dim, Map, PwAff, Set};

/// A statement's instances as points `[iterations of outer..., rows...]`.
pub(crate) fn placement(statement: &Statement, outer: &[&Loop], rows: &[&Rows]) -> Map {
    let iterations = outer.iter().map(|outer| outer.iteration(statement.id));
    let functions = iterations.chain(rows.iter().map(|rows| rows[&statement.id].function())).collect_vec();
    Map::from_functions(statement.depth(), &functions).intersect_domain(&statement.domain)
}

/// The points of `points` whose whole tile lies in `points`. Tiles have `sizes` in the last dimensions.
pub(crate) fn in_full_tiles(points: &Set, sizes: &[i64]) -> Result<Set> {
    let dims = points.dim(Dim::Out)?;
    let outer = dims - sizes.len();
    // A convex set holds a box if it holds the box's corners.
    let corners = sizes.iter().map(|&size| [0, size - 1].into_iter().dedup()).multi_cartesian_product();
    let mut full = Set::empty(dims);
    for piece in points.coalesce().pieces()? {
        if piece.dim(Dim::Div)? > 0 {
            continue;
        }
        let inside = corners.clone().fold(Set::universe(dims), |all, corner| {
            let coordinate = |dim: usize| match dim.checked_sub(outer) {
                Some(at) => PwAff::variable(dims, dim)
                    .floor_div(sizes[at].into())
                    .scale(sizes[at].into())
                    .add(&PwAff::constant(dims, corner[at].into())),
                None => PwAff::variable(dims, dim),
            };
            all.intersect(&piece.apply(&Map::from_functions(dims, &(0..dims).map(coordinate).collect_vec()).reverse()))
        });
        full = full.union(&inside.remove_redundancies());
    }
    Ok(full)
}

impl Tree {
    /// This tree with each statement replaced by what `rename` gives, and without the loops that are then empty.
    pub(crate) fn renamed(&self, rename: &impl Fn(StmtId) -> Option<StmtId>) -> Option<Tree> {
        match self {
            Tree::Leaf(id) => rename(*id).map(Tree::Leaf),
            Tree::Sequence(parts) => {
                let parts = parts.iter().filter_map(|part| part.renamed(rename)).collect_vec();
                (!parts.is_empty()).then(|| Tree::sequence(parts))
            }
            Tree::Loop(inner) => {
                let rows = inner.rows.iter().filter_map(|(id, row)| Some((rename(*id)?, row.clone()))).collect();
                Some(Tree::Loop(Box::new(Loop { rows, body: inner.body.renamed(rename)?, ..(**inner).clone() })))
            }
        }
    }

    /// Gives every loop a row for each statement inside it and for no other. A piece takes its original's.
    pub(crate) fn with_rows_for(self, original: &impl Fn(StmtId) -> StmtId) -> Tree {
        match self {
            Tree::Leaf(_) => self,
            Tree::Sequence(parts) => Tree::sequence(parts.into_iter().map(|part| part.with_rows_for(original))),
            Tree::Loop(inner) => {
                let row = |id: StmtId| (id, inner.rows.get(&id).unwrap_or_else(|| &inner.rows[&original(id)]).clone());
                let rows = inner.body.statements().into_iter().map(row).collect();
                Tree::Loop(Box::new(Loop { rows, body: inner.body.clone().with_rows_for(original), ..*inner }))
            }
        }
    }
}
