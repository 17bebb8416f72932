//! Recognizes contractions, the statements that a matrix kernel can run, by what their parts depend on.
//!
//! ```text
//! c[i][j] = c[i][j] + (alpha * a[k][i]) * (b[j][k] - mean[j])
//!           accumulator   row operand       column operand        row i, column j, depth k
//! ```
//!
//! An *operand* is a largest expression that ignores the column or ignores the row, whatever it computes. What
//! combines the operands with the accumulator only has to have a vector form, so shortest paths and distance
//! matrices qualify as well as products.

use crate::model::*;
use crate::simplify::counters_used;
use crate::{Result, Target};
use itertools::Itertools;

/// Fewer iterations than this in any of the three loops leave nothing to block.
pub(crate) const LEAST_EXTENT: i64 = 12;

#[derive(Clone, Debug)]
pub struct Contraction {
    /// The three counters. Vectors run along the column, and the depth is the one that is summed over.
    pub row: usize,
    pub column: usize,
    pub depth: usize,
    pub accumulator: NodeId,
    pub row_operands: Vec<(NodeId, Element)>,
    pub column_operands: Vec<(NodeId, Element)>,
    /// The operations that are done in vectors.
    pub operations: usize,
    pub widest_bytes: i64,
    /// Neighbours along the column are neighbours in memory.
    pub is_contiguous: bool,
}

/// The sizes of a kernel's blocks, in iterations.
#[derive(Clone, Copy, Debug)]
pub struct Blocking {
    /// The block in registers has `rows` by `vectors * lanes` cells.
    pub rows: i64,
    pub vectors: i64,
    pub lanes: i64,
    /// Panels this deep: the column operands' stays in the first cache.
    pub depth: i64,
    /// This many rows are packed at a time, for the second cache, and this many columns.
    pub packed_rows: i64,
    pub packed_columns: i64,
}

impl Blocking {
    pub fn columns(&self) -> i64 {
        self.vectors * self.lanes
    }
}

impl Contraction {
    /// `open` has a bit for each counter that may take part.
    pub fn recognize(scop: &Scop, statement: &Statement, open: u32) -> Result<Option<Contraction>> {
        let body = &statement.body;
        let [write] = &body.writes[..] else { return Ok(None) };
        let accumulator = statement.reads().find(|(_, read)| read.same_cell(&write.access));
        let is_free = |id: &LoopId| {
            let source = &scop.loops[id.index()];
            !(source.forbids_vectors || source.forbids_unrolling || source.has_hints)
        };
        let suits = open.count_ones() >= 3
            && !body.sets_errno()
            && statement.accesses().all(|(_, access)| !access.is_streaming)
            && write.access.width(scop) == 1
            && statement.loops.iter().all(is_free);
        let Some((accumulator, _)) = accumulator.filter(|_| suits && statement.domain.piece_count() == Ok(1)) else {
            return Ok(None);
        };
        let masks = counters_used(statement)?;
        let counters = (0..statement.depth()).filter(|counter| open >> counter & 1 == 1);
        let (free, summed): (Vec<usize>, Vec<usize>) =
            counters.partition(|counter| masks[accumulator.index()] >> counter & 1 == 1);
        // With several sums the last alone would be the depth, and in a convolution that is far too short.
        let [depth] = summed[..] else { return Ok(None) };
        let mut found = Vec::new();
        for pair in free.into_iter().rev().permutations(2) {
            let is_contiguous = is_contiguous(scop, &write.access, pair[0])?;
            found.extend(Self::classify(body, &masks, accumulator, [pair[1], pair[0], depth], is_contiguous));
        }
        Ok(found.into_iter().min_by_key(|found| !found.is_contiguous))
    }

    fn classify(
        body: &Body,
        masks: &[u32],
        accumulator: NodeId,
        counters: [usize; 3],
        is_contiguous: bool,
    ) -> Option<Contraction> {
        let [row, column, depth] = counters;
        let uses = |id: NodeId, counter: usize| masks[id.index()] >> counter & 1 == 1;
        let is_mixed = |id: NodeId| uses(id, row) && uses(id, column);
        let element = |id: NodeId| match &body[id] {
            Node::Read(access) => Some(access.element),
            Node::Op(operation, _) => operation.result,
            _ => None,
        };
        let (mut operands, mut operations, mut widest_bytes) = (Vec::new(), 0, 1);
        for (id, node) in body.nodes().filter(|(id, _)| is_mixed(*id)) {
            match node {
                _ if id == accumulator => {}
                Node::Op(operation, _) if operation.has_vector_form => operations += 1,
                _ => return None,
            }
            widest_bytes = widest_bytes.max(element(id)?.bytes);
            for &operand in node
                .operands()
                .iter()
                .filter(|&&operand| !is_mixed(operand) && !matches!(body[operand], Node::Input(_)))
            {
                operands.push((
                    operand,
                    element(operand).filter(|element| element.bytes.count_ones() == 1 && element.bytes <= 8)?,
                ));
            }
        }
        let (column_operands, row_operands): (Vec<_>, Vec<_>) =
            operands.into_iter().unique_by(|(id, _)| *id).partition(|(id, _)| uses(*id, column));
        let is_reused = |side: &[(NodeId, Element)], own: usize| {
            side.len() <= 2 && side.iter().any(|(id, _)| uses(*id, own) && uses(*id, depth))
        };
        let is_sound = is_mixed(body.writes[0].value)
            && operations > 0
            && body.condition.is_none_or(|condition| !uses(condition, column));
        (is_sound && is_reused(&row_operands, row) && is_reused(&column_operands, column)).then_some(Contraction {
            row,
            column,
            depth,
            accumulator,
            row_operands,
            column_operands,
            operations,
            widest_bytes,
            is_contiguous,
        })
    }

    pub fn counters(&self) -> [usize; 3] {
        [self.row, self.column, self.depth]
    }

    /// The bytes that one row, and one column, take at each depth.
    pub fn operand_bytes(&self) -> [i64; 2] {
        [&self.row_operands, &self.column_operands].map(|side| side.iter().map(|(_, element)| element.bytes).sum())
    }

    /// `None` if the target has no vectors for it.
    pub fn blocking(&self, target: Target) -> Option<Blocking> {
        const MOST_COLUMNS: i64 = 2048;
        let lanes = target.widest_vector_bytes / self.widest_bytes;
        let vectors = if target.vector_registers >= 32 { 3 } else { 2 };
        // What the operands and the partial results do not need is for accumulators.
        let spare = vectors * self.column_operands.len() as i64 + self.row_operands.len() as i64 + 1;
        let rows = ((target.vector_registers - spare) / vectors).min(8);
        let [row_bytes, column_bytes] = self.operand_bytes();
        let depth = (target.l1_bytes / 2 / (vectors * lanes.max(1) * column_bytes)).clamp(128, 256);
        let packed_rows = (target.l2_bytes * 5 / 8 / (depth * row_bytes * rows.max(1))).max(2) * rows;
        let packed_columns = (MOST_COLUMNS / (vectors * lanes.max(1))) * vectors * lanes;
        (target.is_hosted && lanes >= 2 && rows >= 2).then_some(Blocking {
            rows,
            vectors,
            lanes,
            depth,
            packed_rows,
            packed_columns,
        })
    }
}

fn is_contiguous(scop: &Scop, access: &Access, counter: usize) -> Result<bool> {
    let Some((last, outer)) = access.subscripts.split_last() else { return Ok(false) };
    // We lay temporaries out to suit the loops.
    let Some(layout) = scop.array(access.array).layout() else { return Ok(true) };
    let depth = last.dim(polly_isl::Dim::In)?;
    let moves = |function: &polly_isl::PwAff| function.involves_dims(polly_isl::Dim::In, counter, 1) != Ok(false);
    let is_dense = layout.strides.last().and_then(Invariant::as_constant) == Some(access.element.bytes.into());
    Ok(is_dense && !outer.iter().any(moves) && !moves(&last.sub(&polly_isl::PwAff::variable(depth, counter))))
}
