//! Gives a contraction a block of accumulators in registers, and stages for what streams past it.
//!
//! ```text
//! for (J) for (K)   stage the column operands            for each block of columns, in lanes
//!   for (I)         stage the row operands                 for each block of rows
//!     for each block of columns, in lanes                    for (channel) for (dy) for (dx) ...
//!       for each block of rows
//!         for (k in K) ...                a matrix kernel                           a convolution
//! ```
//!
//! It is legal if rows and columns are independent: each cell still sees its depths in order.

use super::contraction::Contraction;
use crate::cost::CostModel;
use crate::model::{Element, NodeId, Result, Statement};
use crate::schedule::{Block, Carries, Edge, Loop, Row, Rows, Stage, Tree};

/// Fewer iterations than this leave nothing to block.
pub(super) const LEAST_EXTENT: i64 = 12;
/// Each operand of a stage takes a register, and a buffer of its own.
const MAX_STAGED: usize = 2;
/// Lanes that are further apart than this many cells are not worth collecting for one use.
const MAX_STEP: i64 = 4;
/// Up to this extent all operands stay in the cache as they lie, or up to the second if lanes must be collected.
const SMALL: i64 = 64;
const SMALL_IF_SCATTERED: i64 = 16;

/// What the user asks of a contraction. Sizes that are not given are chosen for the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// The rows and columns of the block.
    pub cells: Option<(i64, i64)>,
    /// It lies in tiles, whose operands are staged.
    pub is_staged: bool,
    /// The rows, columns and depths of those tiles.
    pub tiles: Option<[i64; 3]>,
}

/// The sizes for one contraction, in iterations.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// The block has `rows` by `vectors * lanes` cells.
    pub rows: i64,
    vectors: i64,
    lanes: i64,
    /// The last depth is long, and has tiles for the caches.
    pub is_tiled: bool,
    is_staged: bool,
    /// The rows, columns and depths of the tiles, if the user has chosen them.
    tiles: Option<[i64; 3]>,
    /// The stages are filled at any size.
    is_forced: bool,
}

impl Shape {
    /// `None` if the target has no vectors for it, or the loops are too short.
    pub fn new(found: &Contraction, statement: &Statement, cost: &CostModel) -> Option<Shape> {
        let is_long = |counter: usize| cost.may_reach(statement.id, counter, LEAST_EXTENT);
        let counts = [&found.row_operands, &found.column_operands].map(Vec::len);
        let is_tiled = found.row.is_some_and(is_long)
            && found.is_product
            && !found.slides
            && is_long(*found.depths.last()?)
            && counts.iter().all(|&count| count <= MAX_STAGED);
        let shape @ Shape { lanes, is_staged, .. } = Shape::fitting(found, statement, cost, is_tiled);
        let depths = found.depths.iter().map(|&depth| cost.known_extent(statement.id, depth).unwrap_or(LEAST_EXTENT));
        let suits_in_place = found.operand_step.is_some_and(|step| step <= MAX_STEP)
            && found.is_contiguous
            && statement.body.condition.is_none()
            && depths.fold(counts[1] as i64, i64::saturating_mul) >= LEAST_EXTENT / 2;
        let has_room = lanes >= 2 && (found.row.is_none() || shape.rows >= 2);
        (has_room && is_long(found.column) && (is_staged || suits_in_place)).then_some(shape)
    }

    /// The block that fills the target's registers.
    fn fitting(found: &Contraction, statement: &Statement, cost: &CostModel, is_tiled: bool) -> Shape {
        /// Without rows every vector has a load of its own, which takes longer than this many can wait for each other.
        const VECTORS_ALONE: i64 = 6;
        let target = cost.target;
        let vectors = if target.vector_registers >= 32 { 3 } else { 2 };
        // What the operands and the partial results do not need is for accumulators.
        let [by_row, by_column] =
            [&found.row_operands, &found.column_operands].map(|side| if is_tiled { side.len() as i64 } else { 1 });
        let rows = ((target.vector_registers - vectors * by_column - by_row - 1) / vectors).min(8);
        let (rows, vectors) = match found.row {
            Some(row) => (cost.known_extent(statement.id, row).map_or(rows, |extent| extent.min(rows)), vectors),
            None => (1, VECTORS_ALONE),
        };
        let (lanes, is_staged) = (target.widest_vector_bytes / found.widest_bytes, is_tiled && target.is_hosted);
        Shape { rows, vectors, lanes, is_tiled, is_staged, tiles: None, is_forced: false }
    }

    /// The shape that `wanted` asks for, whatever it gains, or what is wrong with it.
    pub fn requested(
        found: &Contraction,
        statement: &Statement,
        cost: &CostModel,
        wanted: &Request,
    ) -> std::result::Result<Shape, String> {
        /// Twice the registers of any target.
        const MOST_VECTORS: i64 = 64;
        let mut shape = Shape { is_forced: true, ..Shape::fitting(found, statement, cost, wanted.is_staged) };
        let require = |holds: bool, why: &str| holds.then_some(()).ok_or(why.to_owned());
        require(shape.lanes >= 2, "the target has no vectors for its numbers")?;
        if wanted.is_staged {
            require(cost.target.is_hosted, "stages need a buffer, and this function may not call malloc")?;
            require(found.row.is_some() && found.is_product, "only a product of rows and columns has stages")?;
            let most = found.row_operands.len().max(found.column_operands.len());
            require(most <= MAX_STAGED, &format!("a stage holds at most {MAX_STAGED} operands"))?;
        }
        if let Some((rows, columns)) = wanted.cells {
            require(found.row.is_none() || rows >= 2, "its block needs 2 rows or more")?;
            require(found.row.is_some() || rows == 1, "its sums form a single row, so its block must have 1")?;
            require(columns % 2 == 0, "an odd number of columns fills no vectors")?;
            shape.lanes = num_integer::gcd(shape.lanes, columns);
            (shape.rows, shape.vectors) = (rows, columns / shape.lanes);
        }
        require(found.row.is_none() || shape.rows >= 2, "it has too few rows for a block")?;
        let too_large = format!("a block of more than {MOST_VECTORS} vectors would be too much code");
        require(shape.rows * shape.vectors <= MOST_VECTORS, &too_large)?;
        let whole = |size: i64, block: i64| num_integer::div_ceil(size, block) * block;
        shape.tiles = wanted
            .tiles
            .map(|[rows, columns, depths]| [whole(rows, shape.rows), whole(columns, shape.columns()), depths.max(2)]);
        Ok(shape)
    }

    pub fn columns(self) -> i64 {
        self.vectors * self.lanes
    }

    /// The loops of `statement`. `depth_tile` is the size of a tile that is around its last depth already.
    pub fn tree(
        self,
        found: &Contraction,
        statement: &Statement,
        cost: &CostModel,
        (depth_tile, is_threaded): (Option<i64>, bool),
    ) -> Result<Tree> {
        const MOST_COLUMNS: i64 = 2048;
        /// Threads share the tiles of rows, so there must be enough of them.
        const THREAD_BLOCKS: i64 = 12;
        let over = |counter: usize, tile: i64, body: Tree| -> Result<Loop> {
            let rows = Rows::from([(statement.id, Row::new(statement.depth(), Some(counter)))]);
            let rows = if tile > 1 { from_first(rows, statement, counter)? } else { rows };
            let carries = if found.depths.contains(&counter) { Carries::Cycle } else { Carries::Nothing };
            Ok(Loop { carries, ..Loop::new(rows, tile, body) })
        };
        let block = |counter, lanes, copies, body| -> Result<Tree> {
            Ok(over(counter, 2, body)?.as_block(Block { lanes, copies, steps: 1, edge: Edge::Masked }).into())
        };
        let sums =
            |depths: &[usize], body| depths.iter().rev().try_fold(body, |all, &d| over(d, 1, all).map(Tree::from));
        let (outer, inner) = found.depths.split_at(if self.is_tiled { found.depths.len() - 1 } else { 0 });
        let cells = sums(inner, Tree::Leaf(statement.id))?;
        let cells = if let Some(row) = found.row { block(row, 1, self.rows, cells)? } else { cells };
        let cells = block(found.column, self.lanes, self.vectors, cells)?;
        let Some(row) = found.row.filter(|_| self.is_tiled) else { return Ok(cells) };

        let (target, depth) = (cost.target, inner[0]);
        let bytes = |side: &[(NodeId, Element)]| side.iter().map(|(_, element)| element.bytes).sum::<i64>();
        // One panel of the column operands stays in the first cache, and all those of the row operands in the second.
        let most = if self.is_staged { 256 } else { 64 };
        let depths = (target.l1_bytes / 2 / (self.columns() * bytes(&found.column_operands))).clamp(most / 2, most);
        let depth_tile = depth_tile.filter(|&tile| tile <= most);
        let blocks = target.l2_bytes / (depth_tile.unwrap_or(depths) * bytes(&found.row_operands) * self.rows);
        let blocks = if is_threaded { blocks.clamp(2, THREAD_BLOCKS) } else { blocks.clamp(2, 64) };
        // A version for small sizes is not worth its code with several operands, or for what chunks leave over.
        let is_simple =
            !self.is_forced && depth_tile.is_none() && found.row_operands.len() + found.column_operands.len() == 2;
        let small = i64::from(is_simple) * if found.operand_step == Some(1) { SMALL } else { SMALL_IF_SCATTERED };
        let staging = |mut own: Loop, values: &[(NodeId, Element)], axis: usize| {
            let stage = Stage { statement: statement.id, values: values.to_vec(), axis, depth, small };
            own.stages.extend(self.is_staged.then_some(stage));
            Tree::from(own)
        };
        let [rows, columns, depths] =
            self.tiles.unwrap_or([blocks * self.rows, MOST_COLUMNS / self.columns() * self.columns(), depths]);
        let rows = staging(over(row, rows, cells)?, &found.row_operands, row);
        let whole = match depth_tile {
            Some(_) => staging(over(found.column, columns, rows)?, &found.column_operands, found.column),
            None => {
                let depths = staging(over(depth, depths, rows)?, &found.column_operands, found.column);
                over(found.column, columns, depths)?.into()
            }
        };
        sums(outer, whole)
    }
}

/// `rows`, shifted so that their tiles start where `counter` of `statement` does, if a constant says where.
pub(super) fn from_first(mut rows: Rows, statement: &Statement, counter: usize) -> Result<Rows> {
    const NEAR: i128 = 1 << 16;
    if let Some(first) = statement.domain.dim_min_val(counter).to_bound()?.filter(|first| first.abs() < NEAR) {
        let shift = first as i64 + rows[&statement.id].constant;
        rows.values_mut().for_each(|row| row.constant -= shift);
    }
    Ok(rows)
}

impl Contraction {
    /// The row, if there is one, and the column.
    pub fn axes(&self) -> Vec<usize> {
        self.row.into_iter().chain([self.column]).collect()
    }
}
