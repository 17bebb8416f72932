//! What a block does at once: it fills a stage, or keeps its cells in registers and updates them.

use super::evaluation::{Evaluation, Point, panel_cell};
use super::outline::{Action, For, Instance};
use super::writer::Writer;
use crate::model::{Kind, Node, NodeId, Op, Slot};
use crate::program::{self, Cells, Compute, Expr, Filler, Heat, Hints, Inst, Register, ValueId, VariableId};
use itertools::Itertools;

/// The cells at one point of a block.
struct Accumulator {
    point: Point,
    variable: VariableId,
    mask: Option<ValueId>,
}

impl<'a> Writer<'a> {
    /// Stores the values of one stage for all points of the written-out `loops`.
    pub(super) fn fill(&mut self, instance: &Instance, loops: &[&For], stage: usize) {
        let values =
            self.places.statements[&instance.statement].staged.iter().filter(|own| own.stage == stage).collect_vec();
        let mut own = Evaluation::new(self, instance, loops, &values.iter().map(|value| value.node).collect_vec());
        let (mut stores, lanes) = (Vec::new(), own.lanes().map_or(1, |(_, lanes)| lanes));
        for value in values {
            let cell = panel_cell(value.element, self.address(&value.address, &instance.coordinates));
            for point in own.points(loops.len()) {
                stores.push(Inst::Store(
                    self.wide_value(&mut own, value.node, &point),
                    own.cells_at(&cell, &point, lanes),
                ));
            }
        }
        // With all loads in front, LLVM can join the stores.
        self.function.body.extend(stores);
    }

    /// Runs `depths` around the written-out `loops`, with the cells that `instance` updates in registers.
    pub(super) fn accumulate(&mut self, instance: &Instance, depths: &[&For], loops: &[&For]) {
        let statement = self.scop.statement(instance.statement);
        let write = &statement.body.writes[0];
        let (read, _) =
            statement.reads().find(|(_, read)| read.same_cell(&write.access)).expect("the checker has found it");
        // A lane may have a cell, and still sit some iterations out.
        let is_fixed = |term: &&Expr| depths.iter().all(|each| !term.mentions(&each.counter()));
        let fixed = |end: &Expr, op| {
            Expr::extreme(op, end.terms(op).into_iter().filter(is_fixed).cloned()).expect("the block bounds it")
        };
        let has_gaps = loops.iter().any(|each| !is_fixed(&&each.first) || !is_fixed(&&each.last));
        let of_cells = loops
            .iter()
            .map(|each| each.between(fixed(&each.first, Op::Max), fixed(&each.last, Op::Min)))
            .collect_vec();
        let of_cells = if has_gaps { of_cells.iter().collect() } else { loops.to_vec() };
        let mut own = Evaluation::new(self, instance, &of_cells, &[read]);
        let (cell, (axis, lanes)) = (own.cells[&Slot::Read(read)].clone(), own.lanes().expect("the block has lanes"));
        // Arithmetic keeps the NaNs that idle lanes start with, so they need be put there only once.
        let keeps_nan = cell.element.kind == Kind::Float && passes_nan(&own, read, write.value);
        let mut accumulators = Vec::new();
        for point in own.points(axis + 1) {
            let (mut value, mask) = (self.load(&mut own, read, &cell, &point), self.mask(&mut own, read, &point));
            if let Some(mask) = mask.filter(|_| keeps_nan) {
                value = self.filled(&mut own, value, mask, Filler::Nan);
            }
            accumulators.push(Accumulator {
                variable: self.variable(Register::Lanes(cell.element, lanes), value),
                point,
                mask,
            });
        }
        if instance.action == Action::Staged && axis > 0 && own.axes[axis].spread.is_full {
            self.prefetch_next_block(&own, &cell, axis);
        }
        let mut step = Evaluation::new(self, instance, loops, &[write.value]);
        // What comes from the cells' values differs from one step to the next.
        let updated = statement.body.nodes().map(|(id, _)| statement.body.reach([id], Node::operands)[read.index()]);
        updated.zip(&mut step.varies).filter(|(is_updated, _)| *is_updated).for_each(|(_, varies)| *varies = u32::MAX);
        step.known.masks = own.known.masks.clone();
        let [first, last] = step.live(axis, &accumulators[0].point, 0);
        let has_lanes = if has_gaps { first.at_most(&last) } else { Expr::Const(1) };
        let mut update = |writer: &mut Self| {
            for (held, counters) in accumulators.iter().cartesian_product(step.steps()) {
                let point = Point { counters: [&held.point.counters[..], &counters].concat(), is_vector: true };
                step.accumulator = Some((read, held.variable));
                let before = writer.value(&mut step, read, &point);
                step.known.quiet.extend(held.mask.filter(|_| keeps_nan).map(|mask| (before, mask)));
                let mut after = writer.value(&mut step, write.value, &point);
                if let Some(mask) = writer.mask(&mut step, read, &point).filter(|_| has_gaps) {
                    after = writer.define(Compute::Select([mask, after, before]));
                }
                writer.push(Inst::Set(held.variable, after));
            }
        };
        self.around(depths, &mut |writer| writer.either(has_lanes.clone(), &mut update, |_| {}));
        for (_, column) in
            accumulators.iter().into_group_map_by(|each| each.point.start(axis)).into_iter().sorted_by_key(|own| own.0)
        {
            self.drain(&own, &cell, &column, depths[0].depth);
        }
    }

    fn around(&mut self, depths: &[&For], body: &mut dyn FnMut(&mut Self)) {
        let Some((outer, inner)) = depths.split_first() else { return body(self) };
        self.repeat(outer, |writer| writer.around(inner, body));
    }

    /// The rows of the next block are far apart, so the processor does not see them coming.
    fn prefetch_next_block(&mut self, own: &Evaluation, cell: &Cells, axis: usize) {
        let (rows, columns) = (own.axes[axis - 1].spread.copies, own.axes[axis].spread);
        if cell.address.row.is_none() && own.stride(cell, axis) == Some(cell.element.bytes) {
            let corner = Point { counters: vec![Expr::Const(0); axis + 1], is_vector: false };
            for (row, column) in (rows..2 * rows).cartesian_product([0, columns.lanes * columns.copies - 1]) {
                let point = corner.with(axis - 1, Expr::Const(row)).with(axis, Expr::Const(column));
                self.push(Inst::Prefetch(own.cells_at(cell, &point, 1).address));
            }
        }
    }

    /// Stores the accumulators that have the same lanes in each row. No loop at `free_depth` is open.
    fn drain(&mut self, own: &Evaluation, cell: &Cells, column: &[&Accumulator], free_depth: usize) {
        let (axis, lanes) = own.lanes().expect("the block has lanes");
        let (start, values) = (
            column[0].point.start(axis),
            column.iter().map(|each| self.define(Compute::Get(each.variable))).collect_vec(),
        );
        let live =
            column.iter().map(|each| own.live(axis, &each.point, u32::MAX).map(|end| end.offset(-start))).collect_vec();
        let (first, last) = (Expr::Const(0), Expr::Const(i64::from(lanes) - 1));
        if own.stride(cell, axis) != Some(cell.element.bytes) {
            for (each, value, [low, high]) in itertools::izip!(column, values, live) {
                let store = |writer: &mut Self, lane: Expr| {
                    let cells = own.cells_at(cell, &each.point.with(axis, lane.offset(start)), 1);
                    let scalar = writer.define(Compute::Extract(value, lane));
                    writer.push(Inst::Store(scalar, cells));
                };
                if each.mask.is_none() {
                    (0..lanes).for_each(|lane| store(self, Expr::Const(lane.into())));
                    continue;
                }
                let (depth, first, last) =
                    (self.depth(free_depth), low.with(Op::Max, &first), high.with(Op::Min, &last));
                let repeat = |writer: &mut Self| {
                    let (body, hints) = (
                        writer.block(|writer| store(writer, Expr::Loop(depth))).0,
                        Hints { heat: Heat::Finished, ..Hints::default() },
                    );
                    let (first, last) = (first.clone(), last.clone());
                    writer.push(Inst::For(Box::new(program::For {
                        depth,
                        first,
                        last,
                        step: 1,
                        hints,
                        threads: None,
                        body,
                    })));
                };
                self.either(first.with(Op::Le, &last), repeat, |_| {});
            }
            return;
        }
        let store = |writer: &mut Self, is_masked: bool| {
            for (each, &value) in column.iter().zip(&values) {
                writer.push(Inst::Store(
                    value,
                    Cells { mask: each.mask.filter(|_| is_masked), ..own.cells_at(cell, &each.point, lanes) },
                ));
            }
        };
        // Masked stores are slow, even with all lanes live or none.
        let is_whole = Expr::all(live.iter().flat_map(|[low, high]| [low.at_most(&first), last.at_most(high)]));
        let [low, high] = own.live(axis, &column[0].point, 0).map(|end| end.offset(-start));
        let has_any = low.at_most(&last).with(Op::And, &first.at_most(&high));
        self.either(
            is_whole,
            |writer| store(writer, false),
            |writer| writer.either(has_any, |writer| store(writer, true), |_| {}),
        );
    }
}

/// Whether `node` is NaN whenever `read` is.
fn passes_nan(own: &Evaluation, read: NodeId, node: NodeId) -> bool {
    match &own.statement.body[node] {
        Node::Op(operation, operands) if operation.may_raise && !operation.rejects_nan => {
            operands.iter().any(|&operand| operand >= read && passes_nan(own, read, operand))
        }
        _ => node == read,
    }
}
