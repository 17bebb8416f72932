//! Between a schedule tree and flat maps, whose values order the instances like words in a dictionary.
//!
//! ```text
//! for (tile of j by 32) for (i) for (j) { S0; S1 }      S0[i, j] -> [floor(j/32), i, j, 0]
//!                                                       S1[i, j] -> [floor(j/32), i, j, 1]
//! ```
//!
//! A dimension that is constant for each statement is a sequence, and any other is a loop. What is the same for
//! all instances that a loop orders can be left out of it: parameters, and multiples of an outer tile's number.
//! So `32*floor(j/32)` is a tile loop too, and `j mod 32` inside it is a loop over `j`.

use super::linear::{Floor, Linear, Params, is_small};
use super::matching::Schedule;
use super::refusal::Refusal;
use super::view::{StatementView, View};
use crate::model::{Error, Result, StmtId};
use crate::schedule::{Row, Tree};
use itertools::Itertools;
use polly_isl::{Aff, Dim};
use std::collections::BTreeMap;

const MAX_DIMS: usize = 48;

/// For each statement, the text of each dimension.
pub(super) fn flatten(tree: &Tree, view: &View) -> Result<Vec<Vec<String>>> {
    let mut all: Vec<Vec<String>> = view.statements.iter().map(|each| path(tree, each)).try_collect()?;
    let dims = all.iter().map(Vec::len).max().unwrap_or(0).max(1);
    all.iter_mut().for_each(|path| path.resize(dims, "0".into()));
    Ok(all)
}

fn path(tree: &Tree, statement: &StatementView) -> Result<Vec<String>> {
    let lost = || Error::Internal("a statement has no affine schedule".into());
    let (first, rest) = match tree {
        Tree::Leaf(_) => return Ok(Vec::new()),
        Tree::Sequence(parts) => {
            let found = parts.iter().find_position(|part| part.statements().contains(&statement.id));
            found.map(|(at, part)| (at.to_string(), part)).ok_or_else(lost)?
        }
        Tree::Loop(inner) => {
            let row = inner.rows[&statement.id].function().to_map().apply_domain(&statement.iterations);
            let (_, function) = row.functions()?[0].pieces()?.pop().ok_or_else(lost)?;
            let text = Linear::of(&function)?.text();
            (if inner.tile == 1 { text } else { format!("floor(({text})/{})", inner.tile) }, &inner.body)
        }
    };
    Ok([vec![first], path(rest, statement)?].concat())
}

/// One dimension of one statement's schedule: `scale * floor(row / tile)`, and what a loop may leave out.
struct Level {
    row: Row,
    shape: Shape,
}

/// What the statements of one loop must have in common.
#[derive(Clone, Default, PartialEq)]
struct Shape {
    tile: i64,
    scale: i64,
    remainder: i64,
    params: Params,
    params_in_tile: Params,
    /// The factors of outer tiles' numbers, by dimension.
    outer_tiles: BTreeMap<usize, i64>,
}

impl Level {
    /// Its value, if that is a number.
    fn constant(&self) -> Option<i64> {
        (self.row.counters().next().is_none() && self.shape == Shape::plain()).then_some(self.row.constant)
    }

    /// How far the quotient in `floor` is ahead of this loop's iteration, if that is a linear function.
    fn lead_of(&self, floor: &Floor) -> Option<Row> {
        let difference = floor.numerator.row.plus(&self.row, -1);
        let is_alike = floor.divisor == self.shape.tile && floor.numerator.params == self.shape.params_in_tile;
        let exact = |value: &i64| (is_alike && value % floor.divisor == 0).then_some(value / floor.divisor);
        let coefficients = difference.coefficients.iter().map(exact).collect::<Option<_>>()?;
        Some(Row { coefficients, constant: exact(&difference.constant)? })
    }

    /// `None` if the function is not of that form.
    fn of(function: &Aff, outer: &[Level]) -> polly_isl::Result<Option<Level>> {
        let (Linear { mut row, params }, Some(floors)) = (Linear::of(function)?, Floor::all_of(function)?) else {
            return Ok(None);
        };
        let (mut shape, mut new) = (Shape { params, ..Shape::plain() }, Vec::new());
        for floor in floors {
            let fixed = |floor: Floor| {
                outer.iter().enumerate().find_map(|(dim, level)| Some((dim, floor.factor, level.lead_of(&floor)?)))
            };
            match fixed(floor.clone()).or_else(|| fixed(floor.mirrored())) {
                Some((dim, factor, lead)) => {
                    row = row.plus(&lead, factor);
                    *shape.outer_tiles.entry(dim).or_default() += factor;
                }
                None => new.push(floor),
            }
        }
        Ok(match &new[..] {
            [] => Some(Level { row, shape }),
            // isl moves whole multiples of the divisor out of a division.
            [Floor { factor, numerator, divisor }]
                if is_small(&row) && row.coefficients.iter().all(|each| each % factor == 0) =>
            {
                let coefficients = row.coefficients.iter().map(|each| each / factor).collect();
                let whole = Row { coefficients, constant: row.constant.div_euclid(*factor) };
                let (remainder, params_in_tile) = (row.constant.rem_euclid(*factor), numerator.params.clone());
                let shape = Shape { tile: *divisor, scale: *factor, remainder, params_in_tile, ..shape };
                Some(Level { row: numerator.row.plus(&whole, *divisor), shape })
            }
            _ => None,
        }
        .filter(|level| is_small(&level.row)))
    }
}

impl Shape {
    fn plain() -> Shape {
        Shape { tile: 1, scale: 1, ..Shape::default() }
    }
}

struct Leaf<'a> {
    id: StmtId,
    name: &'a str,
    levels: Vec<Level>,
}

/// The tree for one schedule per statement. Statements that meet at one time keep the source's order.
pub(super) fn unflatten(schedules: &[Schedule], view: &View) -> Result<Tree, Refusal> {
    let leaf = |(schedule, statement)| leaf(schedule, statement, view);
    let leaves: Vec<Leaf> = schedules.iter().zip(&view.statements).map(leaf).try_collect()?;
    if !leaves.iter().map(|leaf| leaf.levels.len()).all_equal() {
        return Err(Refusal::Unsupported("the statements differ in their number of dimensions".into()));
    }
    tree(&leaves.iter().collect_vec(), 0)
}

fn leaf<'a>(Schedule { name, map }: &'a Schedule, statement: &StatementView, view: &View) -> Result<Leaf<'a>, Refusal> {
    let unsupported = |why: &str| Refusal::Unsupported(format!("that of {name} {why}"));
    let domain = statement.domain.apply(&statement.iterations.reverse()).intersect_params(&view.facts);
    if map.dim(Dim::Out)? > MAX_DIMS {
        return Err(unsupported(&format!("has more than {MAX_DIMS} dimensions")));
    }
    if !domain.is_subset(&map.domain())? || !map.is_single_valued()? {
        return Err(unsupported("does not give each instance one time"));
    }
    if !map.intersect_domain(&domain).is_injective()? {
        return Err(unsupported("gives two instances the same time"));
    }
    let mut levels = Vec::new();
    for (dim, function) in map.functions()?.into_iter().enumerate() {
        let [(_, function)] = &function.coalesce().pieces()?[..] else { return Err(unsupported("is in pieces")) };
        let level = match Level::of(function, &levels) {
            Err(polly_isl::Error::TooLarge) => return Err(unsupported("has a fraction or too large a number")),
            other => other?,
        };
        levels.push(
            level.ok_or_else(|| unsupported(&format!("is not a small affine function or tile in dimension {dim}")))?,
        );
    }
    Ok(Leaf { id: statement.id, name, levels })
}

fn tree(leaves: &[&Leaf], dim: usize) -> Result<Tree, Refusal> {
    if leaves.iter().all(|leaf| leaf.levels.len() == dim) {
        return Ok(Tree::sequence(leaves.iter().map(|leaf| Tree::Leaf(leaf.id))));
    }
    let constant = |leaf: &&Leaf| leaf.levels[dim].constant();
    let Some(varying) = leaves.iter().find(|leaf| constant(leaf).is_none()) else {
        let sorted = leaves.iter().copied().sorted_by_key(constant).collect_vec();
        let parts = sorted.chunk_by(|a, b| constant(a) == constant(b)).map(|part| tree(part, dim + 1));
        return Ok(Tree::sequence(parts.collect::<Result<Vec<_>, _>>()?));
    };
    let shape = &varying.levels[dim].shape;
    let is_plain_tile = Shape { tile: 1, scale: 1, ..shape.clone() } == Shape::plain();
    let row = |leaf: &&Leaf| {
        let level = &leaf.levels[dim];
        match level.constant() {
            _ if level.shape == *shape => Ok((leaf.id, level.row.clone())),
            Some(value) if is_plain_tile && value % shape.scale == 0 => {
                Ok((leaf.id, Row { constant: value / shape.scale * shape.tile, ..level.row.clone() }))
            }
            _ => Err(Refusal::Unsupported(format!(
                "{} and {} share dimension {dim}, but not its tiles or parameters",
                varying.name, leaf.name
            ))),
        }
    };
    Ok(tree(leaves, dim + 1)?.inside(leaves.iter().map(row).try_collect()?, shape.tile))
}
