//! The loop over columns of a wavefront. See [`polly_analysis::lanes::Wave`].
//!
//! In the first and the last steps only some lanes are inside the table, and cells beyond its edges are read. The steps
//! between run a second copy of the body, without masks.

use super::emitter::{Emitter, Key};
use polly_analysis::lanes::{Access, Atom, COLUMNS, Grid, LANE, Link, Wave, incoming};
use polly_llvm::{IntPredicate, Opcode, Value};

/// The oldest value that a link can need.
const MAX_AGE: i64 = 3;

impl<'a> Emitter<'a> {
    fn wave(&self) -> &'a Wave {
        self.layout.wave.as_ref().expect("the loop is a wavefront")
    }

    fn last_column(&self) -> Value {
        self.evaluate(&self.layout.nest.symbols.trips[COLUMNS].as_ref().expect("the columns are counted").last)
    }

    /// Makes addresses those of this step.
    fn go_to_step(&mut self, step: Value) {
        let before = self.times(self.atom(LANE), self.number(self.wave().skew));
        self.atoms.insert(Atom::Counter(COLUMNS), self.add(step, before));
    }

    pub(super) fn run_wave(&mut self) {
        let (wave, layout, cycle) = (self.wave(), self.layout, &self.body.cycles[COLUMNS]);
        for (&load, &link) in
            wave.links.iter().filter(|(load, link)| link.shift != 0 && self.needed.contains(*load)).collect::<Vec<_>>()
        {
            let edge = self.edge_cells(&layout.nest.accesses[&load], link);
            self.set(Key::Edge(load), edge);
            self.values.insert(load.value(), edge);
        }
        for phi in self.phis(cycle.header) {
            self.set(Key::Phi(phi), self.vector(incoming(phi, cycle.preheader)));
        }
        for (index, grid) in wave.grids.iter().enumerate() {
            let none = grid.store.operand(0).ty().vector(self.lanes).zero();
            (0..=MAX_AGE).for_each(|age| self.set(Key::Stored(index, age), none));
        }
        let (last, lag) = (self.last_column(), self.number(wave.skew * i64::from(self.lanes - 1)));
        self.count(self.add(self.add(last, lag), self.number(1)), 1, &["unroll.disable"], |this, step| {
            this.go_to_step(step);
            let ramp = |this: &mut Self| {
                let int = this.context.int(32);
                let [step, last] = [step, last].map(|value| this.spread(this.builder.int_cast(value, int, true)));
                let behind = this.times(this.lane_numbers(int), step.ty().const_int(wave.skew));
                let columns = this.builder.binary(Opcode::Sub, step, behind);
                this.columns = Some([columns, last]);
                let inside = this.live_where(this.builder.icmp(IntPredicate::ULE, columns, last));
                this.with_mask(Some(inside), |this| this.walk(cycle.header));
                this.columns = None;
            };
            let [has_begun, goes_on] =
                [(lag, step), (step, last)].map(|(a, b)| this.builder.icmp(IntPredicate::SLT, a, b));
            let is_steady = this.builder.binary(Opcode::And, has_begun, goes_on);
            this.either(is_steady, |this| this.walk(cycle.header), ramp).set_branch_weights(&[15, 1]);
        });
        for grid in wave.grids.iter().filter(|grid| !grid.rows.is_empty()) {
            if let Some(edge) = grid.edge {
                self.store_last_rows(&layout.nest.accesses[&edge], grid, self.get(Key::WaitingValue(edge)));
            }
        }
    }

    /// In the place of the branch of the latch. A lane that is outside the table keeps its values.
    pub(super) fn end_step(&mut self) {
        let cycle = &self.body.cycles[COLUMNS];
        for phi in self.phis(cycle.header).into_iter().chain(self.phis(cycle.exits[0].1)) {
            self.set(Key::Phi(phi), self.blend(self.vector(incoming(phi, cycle.latch)), self.get(Key::Phi(phi))));
        }
        for index in 0..self.wave().grids.len() {
            (1..=MAX_AGE)
                .rev()
                .for_each(|age| self.set(Key::Stored(index, age), self.get(Key::Stored(index, age - 1))));
        }
    }

    /// `vector` moved up by one lane, with `first` in the lane that is freed.
    pub(super) fn shifted(&self, vector: Value, first: Value) -> Value {
        let order: Vec<u32> = (self.lanes - 1..2 * self.lanes - 1).collect();
        self.builder.shuffle(self.spread(first), vector, &order)
    }

    fn table_cell(&self, access: &Access, base: Value, lane: u32) -> Value {
        let [offset, stride, _] = self.layout.offset(access);
        self.builder.byte_offset(base, self.evaluate(&offset.plus(&stride.scale(lane.into()))))
    }

    fn load_cell(&self, access: &Access, base: Value, lane: u32) -> Value {
        self.builder
            .load(
                access.inst.ty(),
                self.table_cell(access, base, lane),
                access.inst.alignment().min(access.bytes as u32),
            )
            .value()
    }

    /// What a linked load gives in each lane where it reaches past the columns that are stored.
    fn edge_cells(&mut self, access: &Access, link: Link) -> Value {
        let (wave, column) = (self.wave(), if link.shift < 0 { self.number(0) } else { self.last_column() });
        let (Grid { rows, edge, .. }, lanes) = (&wave.grids[link.grid], self.lanes);
        let mut in_memory = |lane: u32| {
            self.go_to_step(self.add(column, self.number(wave.skew * i64::from(lane))));
            let row = (lane as usize + usize::from(link.is_above)).checked_rem(rows.len());
            self.load_cell(access, self.value(row.map_or(access.base, |row| rows[row])), lane)
        };
        match edge.filter(|_| link.shift < 0 && !rows.is_empty()) {
            Some(edge) if link.is_above => {
                let first = in_memory(0);
                self.shifted(self.get(Key::WaitingValue(edge)), first)
            }
            Some(edge) => self.get(Key::WaitingValue(edge)),
            None => {
                let cells: Vec<Value> = (0..lanes).map(&mut in_memory).collect();
                self.assemble(&cells)
            }
        }
    }

    /// Emits `work` if this lane is live.
    fn in_lane_only(&mut self, lane: u32, work: impl FnOnce(&mut Self)) {
        match self.mask {
            Some(mask) => _ = self.when(self.builder.extract_element(self.flags(mask), self.number(lane)), work),
            None => work(self),
        }
    }

    pub(super) fn load_linked(&mut self, access: &Access, link: Link) -> Value {
        if self.body.cycle_of(access.inst) != COLUMNS {
            let edge = self.wave().grids[link.grid].edge;
            let must_wait = edge.is_some_and(|edge| !self.slots.contains_key(&Key::WaitingValue(edge)));
            return if must_wait { self.type_of(access.value()).poison() } else { self.edge_cells(access, link) };
        }
        let mut value = self.get(Key::Stored(link.grid, self.wave().age(link)));
        if link.is_above {
            let first = self.spilled(access.inst.ty().zero());
            self.in_lane_only(0, |this| this.write(first, this.load_cell(access, this.value(access.base), 0)));
            value = self.shifted(value, self.read(first));
        }
        let Some([columns, last]) = self.columns.filter(|_| link.shift != 0) else { return value };
        let is_beyond =
            self.builder.icmp(IntPredicate::EQ, columns, if link.shift < 0 { columns.ty().zero() } else { last });
        self.builder.select(is_beyond, self.get(Key::Edge(access.inst)), value)
    }

    /// Notes a store to a table. Returns whether that is all: of rolling rows, only the last lanes' reach memory.
    pub(super) fn store_in_wave(&mut self, access: &Access, value: Value) -> bool {
        let Some(wave) = &self.layout.wave else { return false };
        if let Some(index) = wave.grids.iter().position(|grid| grid.store == access.inst) {
            self.set(Key::Stored(index, 0), value);
        }
        let Some(grid) = wave.rolls(access.inst).map(|index| &wave.grids[index]) else { return false };
        match grid.store == access.inst {
            true => self.store_last_rows(access, grid, value),
            false => self.set(Key::WaitingValue(access.inst), value),
        }
        true
    }

    fn store_last_rows(&mut self, access: &Access, grid: &Grid, value: Value) {
        for (&base, lane) in grid.rows.iter().zip(self.lanes - grid.rows.len() as u32..) {
            self.in_lane_only(lane, |this| {
                let (own, cell) = (
                    this.builder.extract_element(value, this.number(lane)),
                    this.table_cell(access, this.value(base), lane),
                );
                this.builder.store(own, cell, access.inst.alignment().min(access.bytes as u32));
            });
        }
    }
}
