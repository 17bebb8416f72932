//! An instance under way: one point, or a *gang* of them along the axes of a block.

use super::outline::{Action, For, Instance, Spread, extreme_in};
use super::writer::Writer;
use crate::model::{Element, Node, NodeId, Op, Slot, Statement};
use crate::program::{Address, Cells, Expr, Filler, ValueId, VariableId};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

/// A loop that is written out.
pub(super) struct Axis {
    pub counter: Expr,
    pub spread: Spread,
    /// The first and last live iteration, which may depend on earlier axes.
    live: [Expr; 2],
    /// Those for any iteration of the earlier axes.
    hull: [Expr; 2],
}

/// One scalar or one vector of a gang.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Point {
    /// By axis. For a vector, of its first lane.
    pub counters: Vec<Expr>,
    pub is_vector: bool,
}

/// What has been computed where the writer stands.
#[derive(Clone, Default)]
pub(super) struct Known {
    pub nodes: HashMap<(NodeId, Point), ValueId>,
    pub splats: HashMap<ValueId, ValueId>,
    pub masks: HashMap<[Expr; 2], ValueId>,
    /// A vector with a filler in the lanes that a mask leaves idle.
    pub filled: HashMap<(ValueId, ValueId, Filler), ValueId>,
    /// Vectors that have NaN in all those lanes.
    pub quiet: HashSet<(ValueId, ValueId)>,
}

pub(super) struct Evaluation<'a> {
    pub statement: &'a Statement,
    pub axes: Vec<Axis>,
    /// The cells of the reads, of the staged values as if they were reads, and of the writes.
    pub cells: HashMap<Slot, Cells>,
    pub integers: HashMap<NodeId, Expr>,
    /// The nodes that are read from a stage.
    pub staged: Vec<NodeId>,
    /// By node, a bit for each axis that it varies along.
    pub varies: Vec<u32>,
    /// The operations of a reduction, whose partial results may differ from the source's.
    pub reordered: Vec<NodeId>,
    /// In a gang that keeps its cells in registers, their read and the variable for the current point.
    pub accumulator: Option<(NodeId, VariableId)>,
    pub known: Known,
}

impl<'a> Evaluation<'a> {
    /// Gets ready to compute `roots` of `instance`, inside the written-out `loops`.
    pub fn new(writer: &mut Writer<'a>, instance: &Instance, loops: &[&For], roots: &[NodeId]) -> Evaluation<'a> {
        let (statement, places) = (writer.scop.statement(instance.statement), writer.places);
        let located = &places.statements[&statement.id];
        let mut axes = Vec::new();
        for (at, each) in loops.iter().enumerate() {
            let hull = [(Op::Min, &each.first), (Op::Max, &each.last)];
            let hull = hull.map(|(op, end)| extreme_in(&loops[..at], op, end).expect("a block's bounds are gradual"));
            let [live, hull] =
                [[&each.first, &each.last], hull.each_ref()].map(|ends| ends.map(|end| writer.integer(end)));
            axes.push(Axis {
                counter: Expr::Loop(writer.depth(each.depth)),
                spread: each.spread.expect("it is written out"),
                live,
                hull,
            });
        }
        let staged = located.staged.iter().filter(|_| instance.action == Action::Staged).collect_vec();
        let mut needed = statement.body.nodes().map(|(id, _)| roots.contains(&id)).collect_vec();
        for (id, node) in statement.body.nodes().rev() {
            if needed[id.index()] && staged.iter().all(|own| own.node != id) {
                node.operands().iter().for_each(|operand| needed[operand.index()] = true);
            }
        }
        let (mut cells, mut integers, mut varies) = (HashMap::new(), HashMap::new(), Vec::new());
        let along = |expr: &Expr| {
            axes.iter().enumerate().fold(0, |all, (at, axis)| all | u32::from(expr.mentions(&axis.counter)) << at)
        };
        for (id, node) in statement.body.nodes() {
            let read = match (staged.iter().find(|own| own.node == id), node) {
                _ if !needed[id.index()] => None,
                (Some(own), _) => Some(panel_cell(own.element, writer.address(&own.address, &instance.coordinates))),
                (_, Node::Read(access)) => {
                    let address = writer.address(&located.addresses[&Slot::Read(id)], &instance.coordinates);
                    Some(writer.cell(access, address))
                }
                _ => None,
            };
            let integer = located
                .integers
                .get(&id)
                .filter(|_| needed[id.index()])
                .map(|own| writer.integer(&own.at(&instance.coordinates)));
            varies.push(match (&read, &integer) {
                (Some(read), _) => read.address.expressions().fold(0, |all, expr| all | along(expr)),
                (_, Some(integer)) => along(integer),
                _ => node.operands().iter().fold(0, |all, operand| all | varies[operand.index()]),
            });
            cells.extend(read.map(|read| (Slot::Read(id), read)));
            integers.extend(integer.map(|integer| (id, integer)));
        }
        let (staged, reordered) =
            (staged.iter().map(|own| own.node).collect(), statement.reduction().unwrap_or_default());
        Evaluation {
            statement,
            axes,
            cells,
            integers,
            staged,
            varies,
            reordered,
            accumulator: None,
            known: Known::default(),
        }
    }

    /// The axis that runs in lanes, with their number.
    pub fn lanes(&self) -> Option<(usize, u32)> {
        self.axes.iter().map(|axis| axis.spread.lanes as u32).find_position(|&lanes| lanes > 1)
    }

    /// Every scalar or vector of the first `axes`. Idle copies repeat a live one.
    pub fn points(&self, axes: usize) -> Vec<Point> {
        let start = Point { counters: Vec::new(), is_vector: self.lanes().is_some() };
        let extended = |points: Vec<Point>, (at, axis): (usize, &Axis)| {
            let each = points.into_iter().cartesian_product(0..axis.spread.copies).map(|(mut point, copy)| {
                let own = if axis.spread.lanes > 1 {
                    Expr::Const(copy * axis.spread.lanes)
                } else {
                    self.clamped(at, copy, &point, u32::MAX)
                };
                point.counters.push(own);
                point
            });
            each.unique().collect()
        };
        self.axes[..axes].iter().enumerate().fold(vec![start], extended)
    }

    /// The counters of the axes that follow the lanes, for each of their iterations.
    pub fn steps(&self) -> Vec<Vec<Expr>> {
        let later = self.axes.iter().skip_while(|axis| axis.spread.lanes == 1).skip(1);
        later.map(|axis| (0..axis.spread.copies).map(Expr::Const)).multi_cartesian_product().collect()
    }

    /// `expr` at `point`.
    pub fn at(&self, expr: &Expr, point: &Point) -> Expr {
        self.axes
            .iter()
            .zip(&point.counters)
            .fold(expr.clone(), |expr, (axis, value)| expr.replaced(&axis.counter, value))
    }

    /// The first and last live iteration of an axis, for what `varies` along just these axes.
    pub fn live(&self, axis: usize, point: &Point, varies: u32) -> [Expr; 2] {
        let own = &self.axes[axis];
        let is_blind = |(at, other): (usize, &Axis)| {
            varies >> at & 1 == 0 && own.live.iter().any(|end| end.mentions(&other.counter))
        };
        if self.axes.iter().enumerate().any(is_blind) {
            own.hull.clone()
        } else {
            own.live.each_ref().map(|end| self.at(end, point))
        }
    }

    /// The live iteration of an axis that is nearest to `iteration`.
    pub fn clamped(&self, axis: usize, iteration: i64, point: &Point, varies: u32) -> Expr {
        let [first, last] = self.live(axis, point, varies);
        let (Spread { lanes, copies, is_full }, own) = (self.axes[axis].spread, Expr::Const(iteration));
        if is_full {
            return own;
        }
        let below = if iteration == 0 { own } else { own.with(Op::Min, &last) };
        let nearest = if iteration == lanes * copies - 1 && lanes == 1 { below } else { below.with(Op::Max, &first) };
        // A row's lanes may all lie before this vector.
        if self.axes[axis].live == self.axes[axis].hull {
            nearest
        } else {
            last.with(Op::Lt, &Expr::Const(0)).select(&last, &nearest)
        }
    }

    /// `point` without what makes no difference to `node`.
    pub fn projected(&self, node: NodeId, point: &Point) -> Point {
        let matters = |axis: usize| self.varies[node.index()] >> axis & 1 == 1;
        let counters =
            point.counters.iter().enumerate().map(|(at, own)| if matters(at) { own.clone() } else { Expr::Const(0) });
        Point {
            counters: counters.collect(),
            is_vector: point.is_vector && self.lanes().is_some_and(|(axis, _)| matters(axis)),
        }
    }

    /// The bytes from one iteration's cell to the next along an axis, if that is a constant.
    pub fn stride(&self, cells: &Cells, axis: usize) -> Option<i64> {
        let (counter, Address { row, offset, .. }) = (&self.axes[axis].counter, &cells.address);
        let stride = offset.stride(counter).filter(|_| !row.as_ref().is_some_and(|row| row.mentions(counter)))?;
        if let Expr::Const(stride) = stride { Some(stride) } else { None }
    }

    /// So many neighbours of `cell`, from its place at `point` on.
    pub fn cells_at(&self, cell: &Cells, point: &Point, lanes: u32) -> Cells {
        Cells { address: cell.address.map(|expr| self.at(expr, point)), lanes, ..cell.clone() }
    }
}

impl Point {
    /// The scalar at another iteration of one axis.
    pub fn with(&self, axis: usize, iteration: Expr) -> Point {
        let mut counters = self.counters.clone();
        counters[axis] = iteration;
        Point { counters, is_vector: false }
    }

    /// The iteration of an axis that has lanes or is full.
    pub fn start(&self, axis: usize) -> i64 {
        if let Expr::Const(start) = self.counters[axis] { start } else { unreachable!("only copies are clamped") }
    }
}

pub(super) fn panel_cell(element: Element, address: Address) -> Cells {
    Cells { address, element, lanes: 1, mask: None, alignment: element.bytes as u32, array: None, origin: None }
}
