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

/// The points of `points` whose whole group of `size` in the last dimension lies in `points`. Pieces with divisions
/// may have holes, and are left out unless they are known to be `solid`.
pub(crate) fn in_full_groups(points: &Set, size: i64, solid: bool) -> Result<Set> {
    let dims = points.dim(Dim::Out)?;
    let start = PwAff::variable(dims, dims - 1).floor_div(size.into()).scale(size.into());
    let ends = [0, size - 1].map(|offset| {
        let outer = (0..dims - 1).map(|dim| PwAff::variable(dims, dim));
        let end = start.add(&PwAff::constant(dims, offset.into()));
        Map::from_functions(dims, &outer.chain([end]).collect_vec()).reverse()
    });
    let mut full = Set::empty(dims);
    for piece in points.coalesce().pieces()? {
        if solid || piece.dim(Dim::Div)? == 0 {
            full = full.union(&piece.apply(&ends[0]).intersect(&piece.apply(&ends[1])).remove_redundancies());
        }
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
