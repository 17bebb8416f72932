//! The loops of a matrix kernel.
//!
//! ```text
//! for each block of columns, for each block of depths:
//!   pack the column operands into panels
//!   for each block of rows:
//!     pack the row operands
//!     for each panel of columns, for each panel of rows:
//!       load a block of cells into registers; update it for each depth; store it
//! ```
//!
//! Rows and columns are independent and each cell sees its depths in order, so every operation keeps its
//! operands. The operands can be computed ahead because the kernel does not write what they read.
//!
//! A block that the domain cuts goes through a scratch copy, so that edges run in vectors too and nothing outside
//! the domain is touched. Depths that only some of a block's cells have are run one by one, before and after.

use super::constraints::{Constraints, Ends};
use super::expr::Translator;
use super::steady::cells_by_run;
use super::{Address, Anchor, Ast, Expr, For, Op, Plan};
use crate::Result;
use crate::contraction::{Blocking, Contraction};
use crate::model::{ArrayId, Element, Node, NodeId, Place, Slot, Statement, StmtId, counter_mask};
use crate::schedule::{Carries, Loop, Style};
use crate::simplify::counters_used;
use crate::storage::Extent;
use polly_isl::Set;

const ROW: usize = 0;
const COLUMN: usize = 1;
const DEPTH: usize = 2;

/// One value on its way to or from the kernel's buffer.
#[derive(Clone, Debug)]
pub struct Move {
    pub statement: StmtId,
    pub coordinates: Vec<Expr>,
    pub kind: MoveKind,
    pub slot: Address,
    pub element: Element,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveKind {
    /// Evaluate this node of the statement into the slot.
    Fill(NodeId),
    Zero,
    /// Write the slot where the statement writes.
    Drain,
}

/// A block of cells that is updated in registers.
#[derive(Clone, Debug)]
pub struct RegisterBlock {
    pub statement: StmtId,
    pub contraction: Contraction,
    pub blocking: Blocking,
    /// The number of depths, at least one.
    pub steps: Expr,
    /// Where each operand's panel has the first depth.
    pub panels: Vec<(NodeId, Address)>,
    /// Whether the cells can be used where they are. If not, they are copied to `scratch` and back.
    pub is_in_place: Expr,
    /// The coordinates of each row's first cell.
    pub rows: Vec<Vec<Expr>>,
    pub scratch: Address,
    pub copy_in: Ast,
    pub copy_out: Ast,
}

/// A contraction that may run as a kernel.
pub(super) struct Kernel {
    pub contraction: Contraction,
    blocking: Blocking,
    pub buffer: ArrayId,
}

fn point(value: &Expr) -> Ends {
    (value.clone(), value.clone())
}

/// `size` values from `start` on, as far as they are in `within`.
fn block(start: &Expr, size: i64, within: &Ends) -> Ends {
    (start.clone(), start.offset(size - 1).with(Op::Min, &within.1))
}

impl Kernel {
    /// The kernel for the loops that start with the last of `path`, if they are marked as one and it is legal.
    pub fn new(plan: &Plan, path: &[&Loop]) -> Result<Option<Kernel>> {
        let Some((first, outer)) = path.split_last() else { return Ok(None) };
        let loops = [vec![*first], first.body.loops()].concat();
        let buffer = plan.scop.array_ids().find(|&array| matches!(plan.scop.array(array).place, Place::Panels));
        let Some(buffer) = buffer.filter(|_| loops.len() == 3 && first.style == Style::Kernel && first.rows.len() == 1)
        else {
            return Ok(None);
        };
        let statement = plan.scop.statement(first.body.statements()[0]);
        let counters: Vec<usize> = loops.iter().filter_map(|each| each.rows[&statement.id].as_counter()).collect();
        let found = Contraction::recognize(plan.scop, statement, counter_mask(counters.iter().copied()))?;
        let are_independent = loops[..2].iter().all(|each| each.carries == Carries::Nothing);
        let Some(mut contraction) = found.filter(|found| are_independent && counters == found.counters()) else {
            return Ok(None);
        };
        let write = &statement.body.writes[0].access;
        if let Some(storage) = plan.storage.get(&write.array) {
            let last = storage.order.last().filter(|&&dim| storage.dims[dim] != Extent::Single);
            contraction.is_contiguous &= last.is_some_and(|&dim| write.counter_of(dim) == Ok(Some(contraction.column)));
        }
        for (_, read) in
            statement.reads().filter(|(id, read)| read.array == write.array && *id != contraction.accumulator)
        {
            let cells = |access| cells_by_run(plan.scop, outer, true, statement, access);
            if !cells(read).intersect(&cells(write)).is_empty()? {
                return Ok(None);
            }
        }
        Ok(contraction.blocking(plan.target).map(|blocking| Kernel { contraction, blocking, buffer }))
    }

    /// Where each part of the buffer starts: the scratch block, each row operand, each column operand, the end.
    fn offsets(&self) -> Vec<i64> {
        let Blocking { rows, depth, packed_rows, packed_columns, .. } = self.blocking;
        let sides =
            [(&self.contraction.row_operands, packed_rows), (&self.contraction.column_operands, packed_columns)];
        let panels = sides
            .into_iter()
            .flat_map(|(side, count)| side.iter().map(move |(_, element)| count * depth * element.bytes));
        let sizes = [rows * self.blocking.columns() * 8].into_iter().chain(panels);
        [0].into_iter()
            .chain(sizes.scan(0, |end, size| Some(*end + (size / 64 + 1) * 64).inspect(|next| *end = *next)))
            .collect()
    }

    pub fn buffer_bytes(&self) -> i64 {
        self.offsets().last().copied().unwrap_or(0)
    }

    /// The code for one run at `coordinates`, inside `level` loops. `None` if `domain` is no plain polyhedron.
    pub fn ast(
        &self,
        plan: &Plan,
        statement: &Statement,
        domain: &Set,
        coordinates: &[Expr],
        level: usize,
    ) -> Result<Option<Ast>> {
        let shadow = |kept| {
            Constraints::new(&Translator { scop: plan.scop }, domain, self.contraction.counters(), kept, coordinates)
        };
        let mut shadows = Vec::new();
        for kept in [
            [true; 3],
            [true, false, true],
            [false, true, true],
            [true, false, false],
            [false, true, false],
            [false, false, true],
        ] {
            let Some(constraints) = shadow(kept)? else { return Ok(None) };
            shadows.push(constraints);
        }
        let nowhere = [0; 3].map(|_| point(&Expr::Const(0)));
        let [Some(rows), Some(columns), Some(depths)] =
            [0, 1, 2].map(|own| shadows[3 + own].range(own, &nowhere, None))
        else {
            return Ok(None);
        };
        let [all, by_row, by_column] = [0, 1, 2].map(|index| shadows[index].clone());
        let masks = counters_used(statement)?;
        let is_steady = |id: &NodeId| masks[id.index()] >> self.contraction.column & 1 == 0;
        let steady =
            statement.reads().map(|(id, _)| id).filter(is_steady).map(|id| (statement.id, Slot::Read(id))).collect();
        let nest = Nest { kernel: self, statement, coordinates, all, sides: [by_row, by_column], steady };
        Ok(Some(nest.blocks(&[rows, columns, depths], level)))
    }
}

struct Nest<'a> {
    kernel: &'a Kernel,
    statement: &'a Statement,
    coordinates: &'a [Expr],
    all: Constraints,
    /// The domain's shadows on the row and the depth, and on the column and the depth.
    sides: [Constraints; 2],
    /// The reads that stand still along the column.
    steady: Vec<(StmtId, Slot)>,
}

impl Nest<'_> {
    fn each(&self, level: usize, own: usize, range: &Ends, step: i64, body: impl FnOnce(Expr) -> Ast) -> For {
        let source = Some(self.statement.loops[self.kernel.contraction.counters()[own]]);
        For {
            step,
            source,
            is_tile: step > 1,
            is_parallel: own != DEPTH && step == 1,
            ..For::new(level, range.clone(), body(Expr::Loop(level)))
        }
    }

    /// A loop that runs too little to be worth unrolling or vectorizing.
    fn rarely(&self, level: usize, own: usize, range: &Ends, body: impl FnOnce(Expr) -> Ast) -> Ast {
        For { is_remainder: true, is_parallel: false, ..self.each(level, own, range, 1, body) }.into()
    }

    fn at(&self, values: &[Ends; 3]) -> Vec<Expr> {
        let mut coordinates = self.coordinates.to_vec();
        self.kernel
            .contraction
            .counters()
            .into_iter()
            .zip(values)
            .for_each(|(counter, value)| coordinates[counter] = value.0.clone());
        coordinates
    }

    fn slot(&self, offset: Expr) -> Address {
        Address { anchor: Anchor::Buffer(self.kernel.buffer), offset }
    }

    fn blocks(&self, whole: &[Ends; 3], level: usize) -> Ast {
        let Blocking { rows, depth, packed_rows, packed_columns, .. } = self.kernel.blocking;
        let width = self.kernel.blocking.columns();
        let by_depth = |columns: Ends, depths: Ends| {
            let by_row = self.each(level + 2, ROW, &whole[ROW], packed_rows, |row| {
                let packed = [block(&row, packed_rows, &whole[ROW]), columns.clone(), depths.clone()];
                let panels = self.each(level + 3, COLUMN, &columns, width, |column| {
                    self.each(level + 4, ROW, &packed[ROW], rows, |row| {
                        self.register_block(&packed, &row, &column, level + 5)
                    })
                    .into()
                });
                Ast::only_if(
                    self.all.may_hold(&packed),
                    Ast::Block(vec![self.pack(ROW, &packed, level + 3), panels.into()]),
                )
            });
            let ranges = [whole[ROW].clone(), columns.clone(), depths.clone()];
            let fast = Ast::Block(vec![self.pack(COLUMN, &ranges, level + 2), by_row.into()]);
            // A condition that holds throughout can be forgotten. Only then may all the operands be computed.
            match self.statement.body.condition {
                None => fast,
                Some(_) => {
                    let probe = self.rows_and_depths(&ranges, level + 2, |ranges| self.instance(ranges));
                    Ast::IfAlways {
                        probe: Box::new(probe),
                        then: Box::new(fast),
                        otherwise: Box::new(self.one_by_one(&ranges, level + 2, false)),
                    }
                }
            }
        };
        let by_column = self.each(level, COLUMN, &whole[COLUMN], packed_columns, |column| {
            let columns = block(&column, packed_columns, &whole[COLUMN]);
            self.each(level + 1, DEPTH, &whole[DEPTH], depth, |start| {
                by_depth(columns, block(&start, depth, &whole[DEPTH]))
            })
            .into()
        });
        by_column.into()
    }

    fn instance(&self, values: &[Ends; 3]) -> Ast {
        Ast::Instance { statement: self.statement.id, coordinates: self.at(values) }
    }

    /// Loops over the rows and depths of `ranges` that the domain has.
    fn rows_and_depths(&self, ranges: &[Ends; 3], level: usize, body: impl FnOnce(&[Ends; 3]) -> Ast) -> Ast {
        self.rarely(level, ROW, &ranges[ROW], |row| {
            let mut ranges = [point(&row), ranges[COLUMN].clone(), ranges[DEPTH].clone()];
            let depths = self.sides[ROW].range(DEPTH, &ranges, Some(&ranges[DEPTH])).expect("the range is bounded");
            let is_there = self.sides[ROW].filter(|has| !has[DEPTH]).hold_throughout(&ranges);
            Ast::only_if(
                is_there,
                self.rarely(level + 1, DEPTH, &depths, |depth| {
                    ranges[DEPTH] = point(&depth);
                    body(&ranges)
                }),
            )
        })
    }

    /// The statement itself, for the part of the domain in `ranges`.
    fn one_by_one(&self, ranges: &[Ends; 3], level: usize, is_rare: bool) -> Ast {
        self.rows_and_depths(ranges, level, |ranges| {
            let columns = self.all.range(COLUMN, ranges, Some(&ranges[COLUMN])).expect("the range is bounded");
            let inner = self.each(level + 2, COLUMN, &columns, 1, |column| {
                self.instance(&[ranges[ROW].clone(), point(&column), ranges[DEPTH].clone()])
            });
            For { is_remainder: is_rare, steady: self.steady.clone(), ..inner }.into()
        })
    }

    /// Each operand of one side, with the address of a lane of the panel that starts at `first`.
    fn operands(
        &self,
        side: usize,
        packed: &[Ends; 3],
        first: &Expr,
        depth: &Expr,
        lane: &Expr,
    ) -> Vec<(NodeId, Element, Address)> {
        let (Kernel { contraction, blocking, .. }, offsets) = (self.kernel, self.kernel.offsets());
        let (operands, skipped, width) = match side {
            ROW => (&contraction.row_operands, 1, blocking.rows),
            _ => (&contraction.column_operands, 1 + contraction.row_operands.len(), blocking.columns()),
        };
        let scaled =
            |value: &Expr, origin: &Expr, factor: i64| value.with(Op::Sub, origin).with(Op::Mul, &Expr::Const(factor));
        let index = Expr::sum([
            scaled(first, &packed[side].0, blocking.depth),
            scaled(depth, &packed[DEPTH].0, width),
            lane.clone(),
        ]);
        let place = |(&(node, element), offset): (&(NodeId, Element), &i64)| {
            (node, element, self.slot(index.with(Op::Mul, &Expr::Const(element.bytes)).offset(*offset)))
        };
        operands.iter().zip(&offsets[skipped..]).map(place).collect()
    }

    /// Fills one side's panels. Lanes outside the domain get zero, since stale bits could be slow denormals.
    fn pack(&self, side: usize, packed: &[Ends; 3], level: usize) -> Ast {
        let width = if side == ROW { self.kernel.blocking.rows } else { self.kernel.blocking.columns() };
        let panels = self.each(level, side, &packed[side], width, |first| {
            let mut panel = packed.clone();
            panel[side] = (first.clone(), first.offset(width - 1));
            let moves = |depth: &Expr, lane: &Expr, is_inside: bool| {
                let mut values = packed.clone();
                (values[side], values[DEPTH]) = (point(&first.with(Op::Add, lane)), point(depth));
                let each = self.operands(side, packed, &first, depth, lane).into_iter().map(|(node, element, slot)| {
                    let kind = if is_inside { MoveKind::Fill(node) } else { MoveKind::Zero };
                    Ast::Move(Box::new(Move {
                        statement: self.statement.id,
                        coordinates: self.at(&values),
                        kind,
                        slot,
                        element,
                    }))
                });
                (self.sides[side].hold_throughout(&values), Ast::Block(each.collect()))
            };
            let whole = self.rarely(level + 1, DEPTH, &packed[DEPTH], |depth| {
                Ast::Block((0..width).map(|lane| moves(&depth, &Expr::Const(lane), true).1).collect())
            });
            let cut = self.rarely(level + 1, DEPTH, &packed[DEPTH], |depth| {
                self.rarely(level + 2, side, &(Expr::Const(0), Expr::Const(width - 1)), |lane| {
                    let (is_inside, fill) = moves(&depth, &lane, true);
                    Ast::either(is_inside, fill, moves(&depth, &lane, false).1)
                })
            });
            Ast::either(
                self.sides[side].hold_throughout(&panel),
                whole,
                Ast::only_if(self.sides[side].may_hold(&panel), cut),
            )
        });
        panels.into()
    }

    fn register_block(&self, packed: &[Ends; 3], row: &Expr, column: &Expr, level: usize) -> Ast {
        let Kernel { contraction, blocking, .. } = self.kernel;
        let (height, width, element) =
            (blocking.rows, blocking.columns(), self.statement.body.writes[0].access.element);
        let full =
            [(row.clone(), row.offset(height - 1)), (column.clone(), column.offset(width - 1)), packed[DEPTH].clone()];
        let clipped = [block(row, height, &packed[ROW]), block(column, width, &packed[COLUMN]), packed[DEPTH].clone()];
        let slanted = self.all.filter(|has| has[DEPTH] && (has[ROW] || has[COLUMN]));
        let (first, last) = slanted.range(DEPTH, &clipped, Some(&packed[DEPTH])).expect("the range is bounded");
        // The depths' own bounds are the loops'. These say which cells of the block exist.
        let cells = self.all.filter(|has| !has[DEPTH]);
        let is_cell = |ranges: &[Ends; 3]| {
            let inside = |own: usize| ranges[own].1.with(Op::Le, &packed[own].1);
            cells.hold_throughout(ranges).with(Op::And, &inside(ROW)).with(Op::And, &inside(COLUMN))
        };
        let copy = |kind: MoveKind| {
            self.rarely(level, ROW, &full[ROW], |own_row| {
                self.rarely(level + 1, COLUMN, &full[COLUMN], |own_column| {
                    let values = [point(&own_row), point(&own_column), point(&first)];
                    let index = own_row
                        .with(Op::Sub, row)
                        .with(Op::Mul, &Expr::Const(width))
                        .with(Op::Add, &own_column.with(Op::Sub, column));
                    let slot = self.slot(index.with(Op::Mul, &Expr::Const(element.bytes)));
                    let step = |kind| {
                        Ast::Move(Box::new(Move {
                            statement: self.statement.id,
                            coordinates: self.at(&values),
                            kind,
                            slot: slot.clone(),
                            element,
                        }))
                    };
                    Ast::either(
                        is_cell(&values),
                        step(kind),
                        if kind == MoveKind::Drain { Ast::Block(Vec::new()) } else { step(MoveKind::Zero) },
                    )
                })
            })
        };
        let panels = [(ROW, row), (COLUMN, column)]
            .map(|(side, start)| self.operands(side, packed, start, &first, &Expr::Const(0)));
        let update = Ast::RegisterBlock(Box::new(RegisterBlock {
            statement: self.statement.id,
            contraction: contraction.clone(),
            blocking: *blocking,
            steps: last.with(Op::Sub, &first).offset(1),
            panels: panels.into_iter().flatten().map(|(node, _, address)| (node, address)).collect(),
            is_in_place: if contraction.is_contiguous { is_cell(&full) } else { Expr::Const(0) },
            rows: (0..height)
                .map(|offset| self.at(&[point(&row.offset(offset)), point(column), point(&first)]))
                .collect(),
            scratch: self.slot(Expr::Const(0)),
            copy_in: copy(MoveKind::Fill(contraction.accumulator)),
            copy_out: copy(MoveKind::Drain),
        }));
        // A lane outside the domain would compute on values that the source never combines.
        let raises = |(_, node): (_, &Node)| matches!(node, Node::Op(operation, _) if operation.may_raise);
        let is_safe = if self.statement.body.nodes().any(raises) { is_cell(&full) } else { Expr::Const(1) };
        let cut = [clipped[ROW].clone(), clipped[COLUMN].clone(), (first.clone(), last.clone())];
        let update = Ast::either(is_safe, update, self.one_by_one(&cut, level, true));
        if slanted.is_empty() {
            return Ast::only_if(self.all.filter(|has| has[ROW] && has[COLUMN]).may_hold(&clipped), update);
        }
        let part =
            |depths: Ends| self.one_by_one(&[clipped[ROW].clone(), clipped[COLUMN].clone(), depths], level, true);
        let (earliest, latest) = slanted.possible_range(DEPTH, &clipped, &packed[DEPTH]);
        let before = part((earliest.clone(), first.offset(-1).with(Op::Min, &latest)));
        let after = part((last.offset(1).with(Op::Max, &first), latest.clone()));
        let parts = vec![
            Ast::only_if(earliest.with(Op::Lt, &first), before),
            Ast::only_if(first.with(Op::Le, &last), update),
            Ast::only_if(last.with(Op::Lt, &latest), after),
        ];
        Ast::only_if(self.all.may_hold(&clipped), Ast::Block(parts))
    }
}
