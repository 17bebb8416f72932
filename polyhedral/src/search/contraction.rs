//! Recognizes contractions by what their parts depend on.
//!
//! ```text
//! c[i][j] = c[i][j] + (alpha * a[k][i]) * (b[j][k] - mean[j])
//!           accumulator   row operand       column operand        row i, column j, depth k
//! ```
//!
//! An *operand* is a largest expression that ignores the column or ignores the row, whatever it computes. What
//! combines the operands with the accumulator only has to have a vector form, so shortest paths and distance
//! matrices qualify as well as products. A convolution has several depths, and a filter has no row.

use crate::model::*;
use itertools::Itertools;
use polly_isl::{Dim, PwAff};

/// A statement that sums over some counters, with operands that neighbouring cells share.
#[derive(Clone, Debug)]
pub(super) struct Contraction {
    pub row: Option<usize>,
    /// Vectors run along this counter.
    pub column: usize,
    /// The counters that are summed over, in the source's order.
    pub depths: Vec<usize>,
    pub row_operands: Vec<(NodeId, Element)>,
    pub column_operands: Vec<(NodeId, Element)>,
    pub widest_bytes: i64,
    /// Neighbours along the column are neighbours in memory, for the accumulator.
    pub is_contiguous: bool,
    /// The greatest step along the column, in cells, among the operands' reads. `None` is by rows.
    pub operand_step: Option<i64>,
    /// A window slides over an operand, so a copy of it for each depth would be mostly repeats.
    pub slides: bool,
    /// Both sides change along the last depth.
    pub is_product: bool,
}

/// The read of the one cell that `statement` updates, if vector code may do that.
pub(super) fn accumulator(scop: &Scop, statement: &Statement) -> Option<NodeId> {
    let [write] = &statement.body.writes[..] else { return None };
    let is_free = |id: &LoopId| {
        let source = &scop.loops[id.index()];
        !(source.forbids_vectors || source.forbids_unrolling || source.has_hints)
    };
    let suits = !statement.body.sets_errno()
        && statement.accesses().all(|(_, access)| !access.is_streaming)
        && write.access.element.kind != Kind::Other
        && write.access.width(scop) == 1
        && statement.loops.iter().all(is_free)
        && statement.domain.piece_count() == Ok(1);
    statement.reads().find(|(_, read)| suits && read.same_cell(&write.access)).map(|(id, _)| id)
}

/// By how many cells `access` moves in memory with `counter`, if that is a constant.
pub(super) fn step(scop: &Scop, access: &Access, counter: usize) -> Result<Option<i64>> {
    let moves = |function: &PwAff| function.involves_dims(Dim::In, counter, 1) != Ok(false);
    let Some((last, outer)) = access.subscripts.split_last().filter(|_| access.subscripts.iter().any(moves)) else {
        return Ok(Some(0));
    };
    // We lay temporaries out to suit the loops.
    let Some(layout) = scop.array(access.array).layout() else { return Ok(Some(1)) };
    let is_dense = layout.strides.last().and_then(Invariant::as_constant) == Some(layout.cell_bytes.into());
    let [(_, only)] = &last.pieces()?[..] else { return Ok(None) };
    let is_linear = !only.involves_dims(Dim::Div, 0, only.dim(Dim::Div)?)?;
    let cells = only.coefficient_val(Dim::In, counter).to_i64().ok().filter(|_| is_dense && is_linear);
    Ok(cells
        .filter(|cells| !outer.iter().any(moves) && cells % access.width(scop) == 0)
        .map(|n| n / access.width(scop)))
}

impl Contraction {
    /// `open` has a bit for each counter that may take part.
    pub fn recognize(scop: &Scop, statement: &Statement, open: u32) -> Result<Option<Contraction>> {
        let Some(accumulator) = accumulator(scop, statement).filter(|_| open.count_ones() >= 2) else {
            return Ok(None);
        };
        let masks = counters_used(statement)?;
        let counters = (0..statement.depth()).filter(|counter| open >> counter & 1 == 1);
        let (free, depths): (Vec<usize>, Vec<usize>) =
            counters.partition(|counter| masks[accumulator.index()] >> counter & 1 == 1);
        // With several depths, only lanes can sit out the iterations that their cells lack.
        let mut ties = Vec::new();
        for bound in if depths.len() > 1 { statement.domain.remove_divs().inequalities()? } else { Vec::new() } {
            ties.push(counter_mask(
                (0..statement.depth()).filter(|&at| bound.involves_dims(Dim::In, at, 1) != Ok(false)),
            ));
        }
        let summed = counter_mask(depths.iter().copied());
        let is_level = |counter: usize| ties.iter().all(|tie| tie >> counter & 1 == 0 || tie & summed == 0);
        let mut found = Vec::new();
        if ties.iter().any(|tie| (tie & summed).count_ones() > 1 && tie & counter_mask(free.iter().copied()) != 0) {
            return Ok(None);
        }
        for &column in free.iter().rev().filter(|_| !depths.is_empty()) {
            for row in
                free.iter().rev().filter(|&&row| row != column && is_level(row)).map(|&row| Some(row)).chain([None])
            {
                found.extend(Self::classify(scop, statement, &masks, accumulator, (row, column), &depths)?);
            }
        }
        Ok(found.into_iter().min_by_key(|found| (!found.is_contiguous, found.row.is_none())))
    }

    fn classify(
        scop: &Scop,
        statement: &Statement,
        masks: &[u32],
        accumulator: NodeId,
        (row, column): (Option<usize>, usize),
        depths: &[usize],
    ) -> Result<Option<Contraction>> {
        let (body, summed) = (&statement.body, counter_mask(depths.iter().copied()));
        let uses = |id: NodeId, counter: usize| masks[id.index()] >> counter & 1 == 1;
        let is_mixed = |id: NodeId| match row {
            Some(row) => uses(id, row) && uses(id, column),
            None => id == accumulator || (uses(id, column) && matches!(body[id], Node::Op(..))),
        };
        let Some((operands, widest_bytes)) = operands(body, accumulator, is_mixed) else { return Ok(None) };
        let (column_operands, row_operands): (Vec<_>, Vec<_>) =
            operands.into_iter().partition(|(id, _)| uses(*id, column));
        let is_reused = |side: &[(NodeId, Element)], own: Option<usize>, depths: u32| {
            side.iter().any(|&(id, _)| own.is_none_or(|own| uses(id, own)) && masks[id.index()] & depths != 0)
        };
        let are_reused =
            |depths| is_reused(&row_operands, row, depths) && is_reused(&column_operands, Some(column), depths);
        let is_sound = is_mixed(body.writes[0].value)
            && body.writes[0].value != accumulator
            && body.condition.is_none_or(|condition| !uses(condition, column))
            && column_operands.iter().all(|(_, element)| element.kind != Kind::Other);
        if !is_sound || !are_reused(summed) {
            return Ok(None);
        }
        let (mut operand_step, mut slides, mut all_slide) = (Some(0), false, true);
        for (id, read) in statement.reads().filter(|(id, _)| *id != accumulator) {
            let has = |function: &PwAff, counter| function.involves_dims(Dim::In, counter, 1) == Ok(true);
            let is_window = |function: &PwAff| {
                row.into_iter().chain([column]).any(|own| has(function, own))
                    && depths.iter().any(|&d| has(function, d))
            };
            let own_slides = read.subscripts.iter().any(is_window);
            slides |= own_slides;
            all_slide &= own_slides || !uses(id, column) || masks[id.index()] & summed == 0;
            let own_step = step(scop, read, column)?.filter(|&step| step >= 0);
            operand_step = operand_step.zip(own_step).map(|(known, own)| known.max(own));
        }
        // Without a row, only a window lets the cells share anything.
        Ok((row.is_some() || all_slide).then_some(Contraction {
            row,
            column,
            depths: depths.to_vec(),
            is_product: are_reused(counter_mask(depths.last().copied())),
            row_operands,
            column_operands,
            widest_bytes,
            is_contiguous: step(scop, &body.writes[0].access, column)? == Some(1),
            operand_step,
            slides,
        }))
    }
}

/// What feeds the nodes that `is_mixed` accepts, and the size of their widest type, if they have vector forms.
fn operands(
    body: &Body,
    accumulator: NodeId,
    is_mixed: impl Fn(NodeId) -> bool,
) -> Option<(Vec<(NodeId, Element)>, i64)> {
    let element = |id: NodeId| match &body[id] {
        Node::Read(access) => Some(access.element),
        Node::Op(operation, _) => operation.result,
        _ => None,
    };
    let (mut operands, mut widest_bytes) = (Vec::new(), 1);
    for (id, node) in body.nodes().filter(|(id, _)| is_mixed(*id)) {
        (id == accumulator || matches!(node, Node::Op(operation, _) if operation.has_vector_form)).then_some(())?;
        widest_bytes = widest_bytes.max(element(id)?.bytes);
        for &operand in node.operands().iter().filter(|&&own| !is_mixed(own) && !matches!(body[own], Node::Input(_))) {
            operands.push((operand, element(operand).filter(|own| own.bytes.count_ones() == 1 && own.bytes <= 8)?));
        }
    }
    Some((operands.into_iter().unique_by(|(id, _)| *id).collect(), widest_bytes))
}
