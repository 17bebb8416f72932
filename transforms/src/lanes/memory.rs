//! Loads and stores across the lanes.
//!
//! Cells that are no neighbours are moved one at a time: on many processors that is faster than a gather. An idle lane
//! then repeats the access of a live one.

use super::emitter::{Emitter, Key, is_vector};
use polly_analysis::lanes::{Access, Atom, Form, LANE, Place, Table};
use polly_llvm::{IntPredicate, Opcode, Value};

/// No page is smaller on any supported system.
const PAGE_BYTES: i64 = 4096;

impl Emitter<'_> {
    fn base(&self, access: &Access) -> Value {
        self.layout.buffer_of(access.inst).map_or_else(|| self.value(access.base), |index| self.buffers[index])
    }

    /// The address of the first lane, without the part of it that is irregular.
    pub(super) fn start(&self, access: &Access) -> Value {
        self.builder.byte_offset(self.base(access), self.evaluate(&self.layout.offset(access)[0]))
    }

    fn alignment(&self, access: &Access) -> u32 {
        let is_buffered = self.layout.buffer_of(access.inst).is_some();
        if is_buffered {
            (access.bytes as u32 * self.lanes).min(64)
        } else {
            access.inst.alignment().min(access.bytes as u32)
        }
    }

    /// The address in each lane.
    fn pointers(&self, access: &Access) -> Vec<Value> {
        let [regular, stride, irregular] = self.layout.offset(access);
        let numbers = self.repeat_live(self.lane_numbers(self.context.int(32)));
        let data = irregular.atoms().filter_map(|atom| match atom {
            Atom::Data(index) => Some((atom, self.value(self.layout.nest.symbols.values[index]))),
            _ => None,
        });
        let data: Table<Atom, Value> =
            data.filter(|(_, value)| is_vector(*value)).map(|(atom, value)| (atom, self.repeat_live(value))).collect();
        let base = self.base(access);
        let base = if is_vector(base) { self.repeat_live(base) } else { base };
        let (offset, stride) = (self.evaluate(&regular), self.evaluate(&stride));
        let pointer = |lane: u32| {
            let own =
                |value| if is_vector(value) { self.builder.extract_element(value, self.number(lane)) } else { value };
            let number = self.as_number(own(numbers));
            let atom = |atom| match data.get(&atom) {
                Some(&value) => self.as_number(own(value)),
                None if atom == LANE => self.add(self.atom(LANE), number),
                None => self.atom(atom),
            };
            let row = self.builder.byte_offset(self.builder.byte_offset(own(base), offset), self.times(number, stride));
            self.builder.byte_offset(row, self.sum(&irregular, self.number(0), atom))
        };
        (0..self.lanes).map(pointer).collect()
    }

    /// The addresses of all lanes, as numbers.
    fn address_vector(&self, access: &Access) -> Value {
        let numbers = self.lane_numbers(self.i64);
        let atom = |atom| {
            if atom == LANE { self.add(self.spread(self.atom(LANE)), numbers) } else { self.spread(self.atom(atom)) }
        };
        self.add(self.spread(self.as_number(self.base(access))), self.sum(&access.offset, numbers.ty().zero(), atom))
    }

    /// Gives the group up if `bytes` at any of `addresses` are among those that the loop writes.
    fn watch(&mut self, access: &Access, addresses: impl FnOnce(&Self) -> Value, bytes: i64) {
        let Some(spans) = self.layout.tests.watches.get(&access.inst) else { return };
        let addresses = addresses(self);
        let slack = Form::constant((bytes - 1).into());
        let hits = |span: &polly_analysis::lanes::Span| {
            let [start, length] =
                [span.start.minus(&slack), span.length().plus(&slack)].map(|form| self.evaluate(&form));
            let [start, length] =
                [start, length].map(|value| if is_vector(addresses) { self.spread(value) } else { value });
            self.builder.icmp(IntPredicate::ULT, self.builder.binary(Opcode::Sub, addresses, start), length)
        };
        let hit =
            spans.iter().map(hits).reduce(|a, b| self.builder.binary(Opcode::Or, a, b)).expect("something is watched");
        self.retreat_if(if is_vector(hit) { self.any(self.live_where(hit)) } else { hit });
    }

    fn reversed(&self, vector: Value, is_reversed: bool) -> Value {
        let order: Vec<u32> = (0..self.lanes).rev().collect();
        if is_reversed { self.builder.shuffle(vector, vector.ty().poison(), &order) } else { vector }
    }

    /// The lowest address of neighbouring cells.
    fn row(&self, access: &Access, is_reversed: bool) -> Value {
        let back = if is_reversed { (1 - i64::from(self.lanes)) * access.bytes } else { 0 };
        self.builder.byte_offset(self.start(access), self.number(back))
    }

    pub(super) fn load(&mut self, access: &Access) -> Value {
        let loaded = match self.layout.place(access) {
            _ if let Some(link) = self.layout.link(access.inst) => self.load_linked(access, link),
            _ if let Some((store, lag)) = self.layout.forwarder(access, self.lanes) => {
                self.load_stored(access, store, lag)
            }
            Place::Uniform => {
                let pointer = self.start(access);
                self.watch(access, |this| this.as_number(pointer), access.bytes);
                self.builder.load(access.inst.ty(), pointer, access.inst.alignment()).value()
            }
            Place::Contiguous { is_reversed } => self.load_row(access, is_reversed),
            Place::Packed => self.unpack(access),
            _ if let Some((flag, distance)) =
                self.layout.either_row(access).filter(|_| self.plan.has_masked_moves(access)) =>
            {
                self.load_either(access, self.vector(flag), &distance)
            }
            _ if let Some(step) = self.layout.short_step(access).filter(|_| self.mask.is_none()) => {
                self.load_every(access, step)
            }
            _ => match self.layout.neighbour_index(access).filter(|_| self.mask.is_none()) {
                Some(index) => self.load_neighbours(access, self.value(index)),
                None => self.gather(access),
            },
        };
        let waiting = self.layout.nest.accesses.values().take_while(|other| other.inst != access.inst);
        let earlier =
            waiting.filter(|other| other.is_at(access) && self.slots.contains_key(&Key::WaitingLanes(other.inst)));
        earlier.fold(loaded, |value, store| {
            let (mask, stored) = (self.get(Key::WaitingLanes(store.inst)), self.get(Key::WaitingValue(store.inst)));
            self.builder.select(self.flags(mask), stored, value)
        })
    }

    fn load_row(&mut self, access: &Access, is_reversed: bool) -> Value {
        let (pointer, ty, alignment) =
            (self.row(access, is_reversed), access.inst.ty().vector(self.lanes), self.alignment(access));
        let bytes = access.bytes * i64::from(self.lanes);
        self.watch(access, |this| this.as_number(pointer), bytes);
        let is_tentative = self.layout.is_tentative(access);
        if is_tentative {
            let within = self.builder.binary(Opcode::And, self.as_number(pointer), self.number(PAGE_BYTES - 1));
            self.retreat_if(self.builder.icmp(IntPredicate::UGT, within, self.number(PAGE_BYTES - bytes)));
        }
        let whole = |this: &mut Self| {
            let load = this.builder.load(ty, pointer, alignment);
            // It may reach past the end of its object, from which LLVM must conclude nothing.
            if is_tentative {
                load.set_volatile();
            }
            load.value()
        };
        let loaded = match self.mask.filter(|_| !self.layout.is_safe(access, false)) {
            None => whole(self),
            Some(mask) => {
                let flags = self.reversed(self.flags(mask), is_reversed);
                let some = |this: &mut Self| this.builder.masked_load(ty, pointer, alignment, flags).value();
                if self.plan.has_masked_moves(access) {
                    some(self)
                } else {
                    self.mostly(self.all(flags), ty, whole, some)
                }
            }
        };
        self.reversed(loaded, is_reversed)
    }

    /// Each lane reads the row that its flag picks.
    fn load_either(&self, access: &Access, flags: Value, distance: &Form) -> Value {
        let (start, ty) = (self.start(access), access.inst.ty().vector(self.lanes));
        let rows = [(self.builder.byte_offset(start, self.evaluate(distance)), flags), (start, self.not(flags))];
        let [set, clear] = rows.map(|(row, own)| {
            self.builder.masked_load(ty, row, self.alignment(access), self.flags(self.live_where(own))).value()
        });
        self.builder.select(flags, set, clear)
    }

    /// What `store` has just written `lag` lanes earlier. Only the first lanes read memory.
    fn load_stored(&self, access: &Access, store: &Access, lag: u32) -> Value {
        let earlier = |value, lane: u32| {
            let pointer = self.builder.byte_offset(self.start(access), self.number(i64::from(lane) * access.bytes));
            self.shifted(value, self.builder.load(access.inst.ty(), pointer, self.alignment(access)).value())
        };
        (0..lag).rev().fold(self.vector(store.value()), earlier)
    }

    /// Every `step`th of the cells from the first lane's to the last one's.
    fn load_every(&self, access: &Access, step: u32) -> Value {
        let (start, ty, lanes) = (self.start(access), access.inst.ty().vector(self.lanes), self.lanes);
        (0..step).fold(ty.poison(), |found, part| {
            let first = (part * lanes).min((step - 1) * (lanes - 1));
            let pointer = self.builder.byte_offset(start, self.number(i64::from(first) * access.bytes));
            let source = |lane: u32| if lane * step / lanes == part { lanes + lane * step - first } else { lane };
            self.builder.shuffle(
                found,
                self.builder.load(ty, pointer, 1).value(),
                &(0..lanes).map(source).collect::<Vec<_>>(),
            )
        })
    }

    fn gather(&mut self, access: &Access) -> Value {
        self.watch(access, |this| this.address_vector(access), access.bytes);
        let mut pointers = Vec::new();
        self.with_mask(self.mask.filter(|_| !self.layout.is_safe(access, false)), |this| {
            pointers = this.pointers(access)
        });
        let load = |&pointer: &Value| {
            self.builder.load(access.inst.ty(), pointer, access.inst.alignment().min(access.bytes as u32)).value()
        };
        self.assemble(&pointers.iter().map(load).collect::<Vec<_>>())
    }

    /// One load if the indices count up, as those from a table of neighbours do away from the edges.
    fn load_neighbours(&mut self, access: &Access, indices: Value) -> Value {
        let [first, last] = [0, self.lanes - 1].map(|lane| self.builder.extract_element(indices, self.number(lane)));
        let expected = self.add(self.spread(first), self.lane_numbers(first.ty()));
        let counts_up = self.all(self.builder.icmp(IntPredicate::EQ, indices, expected));
        let counts_up = self.builder.binary(Opcode::And, counts_up, self.builder.icmp(IntPredicate::SLT, first, last));
        let ty = access.inst.ty().vector(self.lanes);
        let row = |this: &mut Self| {
            let pointer = this
                .builder
                .byte_offset(this.start(access), this.times(this.as_number(first), this.number(access.bytes)));
            this.watch(access, |this| this.as_number(pointer), access.bytes * i64::from(this.lanes));
            this.builder.load(ty, pointer, this.alignment(access)).value()
        };
        self.mostly(counts_up, ty, row, |this| this.gather(access))
    }

    pub(super) fn store(&mut self, access: &Access) {
        let value = self.vector(access.value());
        if self.slots.contains_key(&Key::WaitingLanes(access.inst)) {
            self.set(Key::WaitingLanes(access.inst), self.live());
            self.set(Key::WaitingValue(access.inst), value);
        } else if self.layout.place(access) == Place::Packed {
            self.pack(access, value);
        } else if !self.store_in_wave(access, value) {
            self.store_now(access, value);
        }
    }

    fn store_now(&mut self, access: &Access, value: Value) {
        let Place::Contiguous { is_reversed } = self.layout.place(access) else {
            let (values, alignment) = (self.repeat_live(value), access.inst.alignment().min(access.bytes as u32));
            for (pointer, lane) in self.pointers(access).into_iter().zip(0..) {
                self.builder.store(self.builder.extract_element(values, self.number(lane)), pointer, alignment);
            }
            return;
        };
        let (pointer, value, alignment) =
            (self.row(access, is_reversed), self.reversed(value, is_reversed), self.alignment(access));
        let whole = |this: &mut Self| _ = this.builder.store(value, pointer, alignment);
        let Some(flags) = self.mask.map(|mask| self.reversed(self.flags(mask), is_reversed)) else {
            return whole(self);
        };
        let some = |this: &mut Self| _ = this.builder.masked_store(value, pointer, alignment, flags);
        if self.layout.is_safe(access, true) {
            let old = self.builder.load(value.ty(), pointer, alignment).value();
            self.builder.store(self.builder.select(flags, value, old), pointer, alignment);
        } else if self.plan.has_masked_moves(access) {
            some(self);
        } else {
            self.either(self.all(flags), whole, some);
        }
    }

    /// At the start of a group.
    pub(super) fn hold_stores(&mut self) {
        for access in self.layout.direct_stores().filter(|_| self.layout.defers_stores) {
            self.set(Key::WaitingLanes(access.inst), self.mask_type().zero());
            self.set(Key::WaitingValue(access.inst), access.value().ty().vector(self.lanes).poison());
        }
    }

    /// Once the group can no longer be given up.
    pub(super) fn release_stores(&mut self) {
        for access in self.layout.direct_stores().filter(|_| self.layout.defers_stores) {
            let (mask, value) = (self.get(Key::WaitingLanes(access.inst)), self.get(Key::WaitingValue(access.inst)));
            let own = self.layout.spread.is_masked(access.inst.block(), self.body).then_some(mask);
            self.builder.set_location(access.inst.location());
            self.when(self.any(mask), |this| this.with_mask(own, |this| this.store_now(access, value)));
        }
    }
}
