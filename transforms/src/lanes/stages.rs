//! Places the buffers, and moves rows into and out of them.
//!
//! A tile is 16 bytes of each lane's row. The pieces of lanes that are 16 bytes apart in a vector are loaded into one
//! register, so that the shuffles which turn the tile never cross such a boundary: those are the cheap ones.

use super::emitter::Emitter;
use crate::codegen::runtime;
use polly_analysis::lanes::{Atom, Buffer, LANE, Span, TILE_BYTES, WINDOW, split};
use polly_llvm::{Block, IntPredicate, Opcode, Type, Value};

const ALIGNMENT: i64 = 64;
/// Rows of up to this many bytes are moved without a loop, so that their stage can live in registers.
const MAX_UNROLLED: i128 = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    In,
    Out,
}

/// Some lanes of a span, in memory and in their buffer.
#[derive(Clone, Copy)]
struct Rows {
    cell: Type,
    bytes: i64,
    count: u32,
    first: Value,
    stride: Value,
    staged: Value,
    direction: Direction,
}

impl Emitter<'_> {
    /// Returns the block from the heap, if one is needed. Without memory, the code goes to `fallback`.
    pub(super) fn place_buffers(&mut self, fallback: Block) -> Option<Value> {
        let (mut total, mut offsets) = (self.number(0), Vec::new());
        for (index, buffer) in self.layout.buffers.iter().enumerate() {
            offsets.push(total);
            if self.plan.stack_bytes(index).is_none() {
                let bytes = self.times(self.evaluate(&buffer.span.length()), self.number(self.lanes));
                total = self.add(
                    total,
                    self.builder.binary(
                        Opcode::And,
                        self.add(bytes, self.number(ALIGNMENT - 1)),
                        self.number(-ALIGNMENT),
                    ),
                );
            }
        }
        let heap = (0..offsets.len()).any(|index| self.plan.stack_bytes(index).is_none()).then(|| {
            self.calls_library = true;
            let block = self
                .builder
                .call(runtime(self.function, "allocate"), &[self.add(total, self.number(ALIGNMENT))])
                .value();
            self.leave_if(self.builder.icmp(IntPredicate::EQ, block, block.ty().zero()), fallback);
            block
        });
        for (index, offset) in offsets.into_iter().enumerate() {
            let place = match (self.plan.stack_bytes(index), heap) {
                (None, Some(block)) => {
                    let gap = self.builder.binary(Opcode::Sub, self.number(0), self.as_number(block));
                    self.builder.byte_offset(
                        block,
                        self.add(self.builder.binary(Opcode::And, gap, self.number(ALIGNMENT - 1)), offset),
                    )
                }
                (bytes, _) => {
                    let slot = self.builder.entry_alloca(self.context.int(8).array(bytes.unwrap_or(0)));
                    slot.set_alignment(ALIGNMENT as u32);
                    // With these markers it moves along when the code gets a function of its own.
                    if self.body.cycles.len() > 1 {
                        self.builder.lifetime(slot.value(), true);
                    }
                    slot.value()
                }
            };
            self.buffers.push(place);
        }
        heap
    }

    pub(super) fn release_buffers(&self, heap: Option<Value>) {
        heap.into_iter().for_each(|block| _ = self.builder.call(runtime(self.function, "release"), &[block]));
        self.buffers
            .iter()
            .filter(|place| place.allocated_bytes().is_some() && self.body.cycles.len() > 1)
            .for_each(|&slot| self.builder.lifetime(slot, false));
    }

    pub(super) fn fill_stages(&mut self, cycle: usize) {
        self.move_rows(cycle, false, Direction::In);
        if self.has_window(cycle) {
            let counter = self.atom(Atom::Counter(cycle));
            let last =
                self.evaluate(&self.layout.nest.symbols.trips[cycle].as_ref().expect("its loop is counted").last);
            let start = self.builder.binary(Opcode::And, counter, self.number(-WINDOW));
            let left = self.builder.binary(Opcode::Sub, self.add(last, self.number(1)), start);
            self.atoms.insert(Atom::WindowStart(cycle), start);
            self.atoms.insert(Atom::WindowLength(cycle), self.intrinsic("llvm.smin", &[left, self.number(WINDOW)]));
            self.move_windows(self.builder.icmp(IntPredicate::EQ, counter, start), cycle, Direction::In);
        }
    }

    pub(super) fn flush_stages(&mut self, cycle: usize) {
        self.move_rows(cycle, false, Direction::Out);
        if self.has_window(cycle) {
            let end = self.add(self.atom(Atom::WindowStart(cycle)), self.atom(Atom::WindowLength(cycle)));
            let next = self.add(self.atom(Atom::Counter(cycle)), self.number(1));
            self.move_windows(self.builder.icmp(IntPredicate::EQ, next, end), cycle, Direction::Out);
        }
    }

    fn has_window(&self, cycle: usize) -> bool {
        self.layout.buffers.iter().any(|buffer| buffer.is_window && buffer.scope == Some(cycle))
    }

    fn move_windows(&mut self, is_due: Value, cycle: usize, direction: Direction) {
        self.when(is_due, |this| this.move_rows(cycle, true, direction)).set_branch_weights(&[1, WINDOW as u32]);
    }

    fn move_rows(&mut self, cycle: usize, is_window: bool, direction: Direction) {
        let is_due = |(_, buffer): &(usize, &Buffer)| (buffer.scope, buffer.is_window) == (Some(cycle), is_window);
        for (index, buffer) in self.layout.buffers.iter().enumerate().filter(is_due) {
            let spans = if direction == Direction::In { buffer.filled.as_slice() } else { &buffer.written };
            spans.iter().for_each(|span| self.transpose(index, span, direction));
            if is_window && direction == Direction::In {
                self.prefetch(index, cycle);
            }
        }
    }

    /// Asks for the next window, which then arrives while this one is worked on.
    fn prefetch(&mut self, index: usize, cycle: usize) {
        let span = &self.layout.buffers[index].span;
        let step = span.start.coefficient(&[Atom::WindowStart(cycle)]) as i64 * WINDOW;
        let (rows, module) = (self.rows(index, span, Direction::In), self.function.module());
        let prefetch = module.intrinsic("llvm.prefetch", &[rows.first.ty()]);
        let [read, locality, data] = [0, 3, 1].map(|flag| self.context.int(32).const_int(flag));
        self.count(self.number(self.lanes), 1, &["unroll.disable"], |this, lane| {
            let row = this.builder.byte_offset(rows.first, this.times(lane, rows.stride));
            for at in (0..step.abs()).step_by(this.plan.target.line_bytes as usize) {
                this.builder
                    .call(prefetch, &[this.builder.byte_offset(row, this.number(step + at)), read, locality, data]);
            }
        });
    }

    /// Leaves in shared scratch space what the last iteration has written.
    pub(super) fn flush_private(&mut self) {
        for (index, buffer) in self.layout.buffers.iter().enumerate().filter(|(_, buffer)| buffer.scope.is_none()) {
            for span in &buffer.written {
                let Rows { cell, bytes, first, staged, .. } = self.rows(index, span, Direction::Out);
                let last = self.builder.byte_offset(staged, self.number(i64::from(self.lanes - 1) * bytes));
                self.count(self.evaluate(&span.length()), bytes, &["unroll.disable"], |this, at| {
                    let value = this.builder.load(
                        cell,
                        this.builder.byte_offset(last, this.times(at, this.number(this.lanes))),
                        1,
                    );
                    this.builder.store(value.value(), this.builder.byte_offset(first, at), 1);
                });
            }
        }
    }

    fn rows(&self, index: usize, span: &Span, direction: Direction) -> Rows {
        let Buffer { members, base, bytes, span: whole, .. } = &self.layout.buffers[index];
        let within = self.times(self.evaluate(&span.start.minus(&whole.start)), self.number(self.lanes));
        Rows {
            cell: self.layout.nest.accesses[&members[0]].value().ty(),
            bytes: *bytes,
            count: self.lanes,
            first: self.builder.byte_offset(self.value(*base), self.evaluate(&span.start)),
            stride: self.evaluate(&split(&span.start, LANE).expect("rows are evenly spaced").0),
            staged: self.builder.byte_offset(self.buffers[index], within),
            direction,
        }
    }

    fn transpose(&mut self, index: usize, span: &Span, direction: Direction) {
        let (rows, length) = (self.rows(index, span, direction), span.length());
        let widest = TILE_BYTES.min(rows.bytes * i64::from(self.lanes));
        // The last tile overlaps the one before it.
        if let Some(length) = length.as_constant().filter(|&length| length <= MAX_UNROLLED).map(|length| length as i64)
        {
            let tile = widest.min(1 << length.ilog2());
            return (0..length)
                .step_by(tile as usize)
                .for_each(|at| self.tile(rows, self.number(at.min(length - tile)), tile));
        }
        // One register's lanes at a time, so that the pointers to their rows stay in registers too.
        let (length, count) = (self.evaluate(&length), (self.plan.shape.register / rows.bytes as u32).min(self.lanes));
        let in_tiles = |this: &mut Self, count: u32, width: i64| {
            this.count(this.number(this.lanes), count.into(), &["unroll.disable"], |this, lane| {
                let first = this.builder.byte_offset(rows.first, this.times(lane, rows.stride));
                let staged = this.builder.byte_offset(rows.staged, this.times(lane, this.number(rows.bytes)));
                this.count(length, width, &["unroll.disable"], |this, at| {
                    let at = this.intrinsic("llvm.smin", &[at, this.add(length, this.number(-width))]);
                    this.tile(Rows { count, first, staged, ..rows }, at, width);
                });
            });
        };
        let is_long = self.builder.icmp(IntPredicate::SGE, length, self.number(widest));
        self.either(is_long, |this| in_tiles(this, count, widest), |this| in_tiles(this, count, rows.bytes));
    }

    /// Moves the `width` bytes of each row that start at `at`.
    fn tile(&self, rows: Rows, at: Value, width: i64) {
        let side = (width / rows.bytes) as u32;
        let piece = |lane: u32| {
            let row = self.builder.byte_offset(rows.first, self.times(rows.stride, self.number(lane)));
            self.builder.byte_offset(row, at)
        };
        let columns = self.builder.byte_offset(rows.staged, self.times(at, self.number(self.lanes)));
        let column =
            |index: u32| self.builder.byte_offset(columns, self.number(i64::from(index * self.lanes) * rows.bytes));
        let lanes_of = |register: u32| (register..rows.count).step_by(side as usize);
        let alignment = (rows.count * rows.bytes as u32).min(ALIGNMENT as u32);
        if rows.direction == Direction::In {
            let load = |lane| self.builder.load(rows.cell.vector(side), piece(lane), 1).value();
            let registers = (0..side).map(|register| self.concatenated(lanes_of(register).map(load).collect()));
            for (vector, index) in self.turned(registers.collect(), rows.count).into_iter().zip(0..) {
                self.builder.store(vector, column(index), alignment);
            }
        } else {
            let columns = (0..side)
                .map(|index| self.builder.load(rows.cell.vector(rows.count), column(index), alignment).value());
            for (vector, register) in self.turned(columns.collect(), rows.count).into_iter().zip(0..) {
                for lane in lanes_of(register) {
                    self.builder.store(self.part(vector, lane - register, side), piece(lane), 1);
                }
            }
        }
    }

    /// Transposes each square that lies across `vectors`, by interleaving their halves.
    fn turned(&self, vectors: Vec<Value>, lanes: u32) -> Vec<Value> {
        let side = vectors.len() as u32;
        let zipped = |vectors: &[Value], index: u32| {
            let source = |lane: u32| lane - lane % side + index % 2 * side / 2 + lane % side / 2 + lane % 2 * lanes;
            let [a, b] = [0, side / 2].map(|half| vectors[(index / 2 + half) as usize]);
            self.builder.shuffle(a, b, &(0..lanes).map(source).collect::<Vec<_>>())
        };
        (0..side.ilog2()).fold(vectors, |vectors, _| (0..side).map(|index| zipped(&vectors, index)).collect())
    }
}
