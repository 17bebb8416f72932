//! The value of a node, for one instance or for a vector of them.
//!
//! A node that is the same in all lanes stays a scalar. A read is one load if its cells are adjacent, and loads with
//! shuffles if they nearly are. Whatever has no vector form is computed lane by lane.
//!
//! An idle lane reads nothing that the source does not, and computes on fillers, so it raises no exception.

use super::evaluation::{Evaluation, Point};
use super::writer::Writer;
use crate::model::{Element, Kind, Node, NodeId, Operation, Slot};
use crate::program::{Arm, Cells, Compute, Expr, Filler, Manner, ValueId};
use itertools::Itertools;

impl Writer<'_> {
    /// A vector if `point` is one and the node varies along it.
    pub(super) fn value(&mut self, own: &mut Evaluation, node: NodeId, point: &Point) -> ValueId {
        let key = (node, own.projected(node, point));
        if let Some(&known) = own.known.nodes.get(&key) {
            return known;
        }
        let value = if key.1.is_vector { self.vector(own, node, point) } else { self.scalar(own, node, point) };
        own.known.nodes.insert(key, value);
        value
    }

    /// A vector whenever `point` is one.
    pub(super) fn wide_value(&mut self, own: &mut Evaluation, node: NodeId, point: &Point) -> ValueId {
        let value = self.value(own, node, point);
        match own.lanes().filter(|_| point.is_vector && !own.projected(node, point).is_vector) {
            Some((_, lanes)) => {
                *own.known.splats.entry(value).or_insert_with(|| self.define(Compute::Splat(value, lanes)))
            }
            None => value,
        }
    }

    fn scalar(&mut self, own: &mut Evaluation, node: NodeId, point: &Point) -> ValueId {
        let statement = own.statement;
        let compute = match (own.cells.get(&Slot::Read(node)), &statement.body[node]) {
            (Some(cell), _) => {
                let cell = own.cells_at(cell, point, 1);
                self.held
                    .get(&(statement.id, cell.address.clone()))
                    .map_or(Compute::Load(cell), |&held| Compute::Get(held))
            }
            (_, Node::Read(_)) => unreachable!("each read that is needed has a cell"),
            (_, Node::Input(input)) => Compute::Input(*input),
            (_, Node::Bool(value)) => Compute::Flag(*value),
            (_, Node::Integer(_, bits)) => Compute::Integer(own.at(&own.integers[&node], point), *bits),
            (_, Node::Within(_)) => Compute::Test(own.at(&own.integers[&node], point)),
            (_, Node::Op(operation, operands)) => {
                let operands = operands.iter().map(|&operand| self.value(own, operand, point)).collect_vec();
                let manner = match self.failed_root.filter(|_| operation.defers_errno()) {
                    Some(flag) => {
                        let fails = self.define(Compute::IsNegative(operands[0]));
                        (self.latch(flag, fails, Compute::Or), Manner::Quietly).1
                    }
                    None if own.reordered.contains(&node) => Manner::Reordered,
                    None => Manner::Exactly,
                };
                Compute::Apply(operation.id, manner, operands)
            }
            (_, &Node::Choose([condition, then, otherwise])) => self.choice(own, condition, [then, otherwise], point),
        };
        self.define(compute)
    }

    fn choice(&mut self, own: &mut Evaluation, condition: NodeId, arms: [NodeId; 2], point: &Point) -> Compute {
        let condition = self.value(own, condition, point);
        let is_free = |&arm: &NodeId| {
            own.known.nodes.contains_key(&(arm, own.projected(arm, point))) || own.statement.body[arm].is_free()
        };
        if arms.iter().all(is_free) {
            let [then, otherwise] = arms.map(|arm| self.value(own, arm, point));
            return Compute::Select([condition, then, otherwise]);
        }
        let outside = own.known.clone();
        let arm = |arm: NodeId| {
            let (body, value) = self.block(|writer| writer.value(own, arm, point));
            own.known = outside.clone();
            Arm { body, value }
        };
        Compute::Choose(condition, Box::new(arms.map(arm)))
    }

    fn vector(&mut self, own: &mut Evaluation, node: NodeId, point: &Point) -> ValueId {
        let statement = own.statement;
        match (own.accumulator, own.cells.get(&Slot::Read(node)).cloned(), &statement.body[node]) {
            (Some((read, variable)), ..) if read == node => self.define(Compute::Get(variable)),
            (_, Some(cell), _) => self.load(own, node, &cell, point),
            (.., Node::Op(operation, operands)) if operation.has_vector_form => {
                self.apply(own, node, (operation, operands), point)
            }
            _ => self.lane_by_lane(own, node, point),
        }
    }

    /// The scalar of each lane of `point`. An idle one repeats a live one.
    fn each_lane(own: &Evaluation, node: NodeId, point: &Point) -> Vec<Point> {
        let (axis, lanes) = own.lanes().expect("the point is a vector");
        let lane = |lane: u32| own.clamped(axis, point.start(axis) + i64::from(lane), point, own.varies[node.index()]);
        (0..lanes).map(|at| point.with(axis, lane(at))).collect()
    }

    fn lane_by_lane(&mut self, own: &mut Evaluation, node: NodeId, point: &Point) -> ValueId {
        let scalars = Self::each_lane(own, node, point).iter().map(|lane| self.value(own, node, lane)).collect();
        self.define(Compute::Build(scalars))
    }

    /// The live lanes of `node` at `point`, unless all are.
    pub(super) fn mask(&mut self, own: &mut Evaluation, node: NodeId, point: &Point) -> Option<ValueId> {
        let (axis, lanes) = own.lanes().filter(|&(axis, _)| !own.axes[axis].spread.is_full)?;
        let live = own.live(axis, point, own.varies[node.index()]).map(|end| end.offset(-point.start(axis)));
        let bytes = own.statement.body.writes[0].access.element.bytes as u32;
        let is_whole = matches!(live, [Expr::Const(..=0), Expr::Const(last)] if last + 1 >= lanes.into());
        (!is_whole).then(|| {
            *own.known.masks.entry(live.clone()).or_insert_with(|| self.define(Compute::Mask { live, lanes, bytes }))
        })
    }

    pub(super) fn load(&mut self, own: &mut Evaluation, node: NodeId, cell: &Cells, point: &Point) -> ValueId {
        let ((axis, lanes), bytes) = (own.lanes().expect("the point is a vector"), cell.element.bytes);
        let steps = (axis + 1..own.axes.len()).find(|&step| {
            let count = own.axes[step].spread.copies as u32;
            own.stride(cell, step) == Some(bytes)
                && count.is_power_of_two()
                && lanes.is_power_of_two()
                && count <= lanes
        });
        match (own.stride(cell, axis), steps) {
            _ if cell.element.kind == Kind::Other => self.lane_by_lane(own, node, point),
            (Some(stride), _) if stride == bytes => {
                // A panel has room for all lanes.
                let mask = if own.staged.contains(&node) { None } else { self.mask(own, node, point) };
                self.define(Compute::Load(Cells { mask, ..own.cells_at(cell, point, lanes) }))
            }
            (_, Some(step)) => self.transposed(own, node, cell, point, step),
            (Some(stride), _) if stride == 2 * bytes && own.axes[axis].spread.is_full => {
                // The second half ends at the last lane's cell, as the next may not exist.
                let first = own.cells_at(cell, point, lanes);
                let mut second = Cells { alignment: first.alignment.min(bytes as u32), ..first.clone() };
                second.address.offset = first.address.offset.offset(i64::from(lanes - 1) * bytes);
                let halves = [first, second].map(|half| self.define(Compute::Load(half)));
                self.define(Compute::Shuffle(
                    halves,
                    (0..lanes).map(|lane| 2 * lane + u32::from(2 * lane >= lanes)).collect(),
                ))
            }
            _ => self.lane_by_lane(own, node, point),
        }
    }

    /// Loads the cells of all steps from each lane's row, and turns them into a vector for each step.
    fn transposed(&mut self, own: &mut Evaluation, node: NodeId, cell: &Cells, point: &Point, step: usize) -> ValueId {
        let (count, lanes) = (own.axes[step].spread.copies as u32, Self::each_lane(own, node, point));
        let row = |lane: &Point| own.cells_at(cell, &lane.with(step, Expr::Const(0)), count);
        let mut parts = lanes.iter().map(|lane| self.define(Compute::Load(row(lane)))).collect_vec();
        // Each group of `count` lanes is a square of its own, so no shuffle has to cross from one to another.
        let mut width = count;
        while parts.len() > count as usize {
            let groups = parts.chunks(count as usize).tuples().flat_map(|(low, high)| low.iter().zip(high));
            parts = groups
                .map(|(&low, &high)| self.define(Compute::Shuffle([low, high], (0..2 * width).collect())))
                .collect();
            width *= 2;
        }
        for _ in 0..count.ilog2() {
            let (low, high) = parts.split_at(parts.len() / 2);
            let zipped =
                |half: u32| (0..width).map(move |at| at / count * count + half + at % count / 2 + at % 2 * width);
            let pairs = low.iter().zip(high).cartesian_product([0, count / 2]);
            parts =
                pairs.map(|((&a, &b), half)| self.define(Compute::Shuffle([a, b], zipped(half).collect()))).collect();
        }
        for (at, &part) in parts.iter().enumerate() {
            let key = own.projected(node, &Point { is_vector: true, ..point.with(step, Expr::Const(at as i64)) });
            own.known.nodes.insert((node, key), part);
        }
        parts[point.start(step) as usize]
    }

    fn apply(
        &mut self,
        own: &mut Evaluation,
        node: NodeId,
        (operation, operands): (&Operation, &[NodeId]),
        point: &Point,
    ) -> ValueId {
        let mut values = operands.iter().map(|&operand| self.wide_value(own, operand, point)).collect_vec();
        let mask = if operation.may_raise || operation.rejects_nan { self.mask(own, node, point) } else { None };
        let is_float = |at: &usize| {
            result_of(&own.statement.body[operands[*at]]).is_some_and(|element| element.kind == Kind::Float)
                && own.projected(operands[*at], point).is_vector
        };
        let floats = (0..operands.len()).filter(is_float).filter(|_| mask.is_some()).collect_vec();
        let is_quiet = |at: &usize| mask.is_some_and(|mask| own.known.quiet.contains(&(values[*at], mask)));
        let silencers =
            floats.iter().copied().filter(|at| operation.silencers >> at & 1 == 1 && !operation.rejects_nan);
        let silencer = silencers.clone().find(is_quiet).or(silencers.clone().next());
        let filler = if operation.rejects_nan { Filler::One } else { Filler::Nan };
        for &at in &floats {
            // Beside a silencer, any value will do that the source has too.
            let is_free = silencer.is_some_and(|silencer| silencer != at);
            let is_cell = own.accumulator.is_some_and(|(read, _)| read == operands[at]);
            let live = if is_free { self.mask(own, operands[at], point).filter(|_| !is_cell) } else { mask };
            values[at] = live.map_or(values[at], |live| self.filled(own, values[at], live, filler));
        }
        // Idle lanes may overflow where the source does not.
        let result = self.define(Compute::Apply(operation.id, Manner::Reordered, values));
        own.known.quiet.extend(mask.filter(|_| !floats.is_empty() && filler == Filler::Nan).map(|mask| (result, mask)));
        result
    }

    /// `value` with `filler` in its idle lanes.
    pub(super) fn filled(&mut self, own: &mut Evaluation, value: ValueId, mask: ValueId, filler: Filler) -> ValueId {
        if filler == Filler::Nan && own.known.quiet.contains(&(value, mask)) {
            return value;
        }
        *own.known.filled.entry((value, mask, filler)).or_insert_with(|| {
            let idle = self.define(Compute::Fill(filler, value));
            self.define(Compute::Select([mask, value, idle]))
        })
    }
}

fn result_of(node: &Node) -> Option<Element> {
    match node {
        Node::Read(access) => Some(access.element),
        Node::Op(operation, _) => operation.result,
        _ => None,
    }
}
