//! The instructions that depend on earlier iterations, which run lane by lane at the end of a group.
//!
//! ```text
//! for (i) sum += f(i);     =>     for (i by 8) { v = f(i..i+8); for (l) sum += v[l]; }
//! ```

use super::emitter::{Emitter, Key};
use polly_analysis::lanes::{LANE, incoming};
use polly_llvm::{Block, Inst, Opcode, Value};

impl Emitter<'_> {
    fn is_serial(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.layout.carried.serial.contains(&inst))
    }

    /// The phis of the lane loop's header that are no counters.
    pub(super) fn carried(&self) -> Vec<Inst> {
        let phis = self.body.cycles[0].header.phis().into_iter();
        phis.filter(|phi| !self.layout.nest.inductions.contains_key(phi)).collect()
    }

    /// At the start of a group: no lane has run any block yet.
    pub(super) fn open_serial(&mut self) {
        let none = self.context.int(8).vector(self.lanes).zero();
        for &inst in &self.layout.carried.serial {
            let block = inst.block();
            if !self.layout.nest.invariants.certain.contains(&block) {
                self.set(Key::Ran(block, None), none);
            }
            let edges = inst.incoming().into_iter().filter(|_| self.body.blocks[&block].is_join);
            for (_, from) in edges.filter(|(value, _)| self.is_serial(*value)).collect::<Vec<_>>() {
                self.set(Key::Ran(block, Some(from)), none);
            }
        }
    }

    pub(super) fn note_lanes(&mut self, block: Block, from: Option<Block>) {
        // An inner loop may be left by one edge in many iterations.
        if self.slots.contains_key(&Key::Ran(block, from)) {
            let lanes = self.storable(self.flags(self.live()));
            self.set(Key::Ran(block, from), self.builder.binary(Opcode::Or, self.get(Key::Ran(block, from)), lanes));
        }
    }

    /// Keeps the value of `inst` for the end of the group, if it is needed there.
    pub(super) fn keep(&mut self, inst: Inst) {
        let carried = &self.layout.carried;
        let uses = |user: &Inst| self.layout.inputs(*user).contains(&inst.value());
        if carried.serial.iter().chain(&carried.records).chain(carried.sums.keys()).any(uses) {
            self.set(Key::Kept(inst.value()), self.storable(self.value(inst.value())));
        }
    }

    fn in_lane(&self, value: Value, lane: Value) -> Value {
        match (value.as_inst(), self.slots.get(&Key::Kept(value))) {
            (Some(inst), _) if self.is_serial(value) => self.get(Key::Serial(inst)),
            (_, Some(&slot)) => self.read_lane(slot, lane, value.ty()),
            _ if self.layout.nest.invariants.has(value, self.body) => self.value(value),
            // It is from a block that the guard rules out.
            _ => value.ty().poison(),
        }
    }

    /// Gives the phis that delay `inst` their values.
    pub(super) fn delay(&mut self, inst: Inst) {
        for &phi in self.layout.carried.delays.iter().filter(|&&phi| self.body.next(phi) == inst.value()) {
            self.values.insert(phi.value(), self.shifted(self.vector(inst.value()), self.get(Key::Phi(phi))));
            self.keep(phi);
        }
    }

    pub(super) fn close_delay(&mut self, phi: Inst) {
        let last = self.builder.extract_element(self.vector(self.body.next(phi)), self.number(self.lanes - 1));
        self.set(Key::Phi(phi), last);
    }

    /// The sum so far in the first lane, and in the others what adds nothing to it.
    pub(super) fn open_sum(&self, phi: Inst, family: &str) -> Value {
        let (sum, ty) = (self.get(Key::Phi(phi)), phi.ty());
        let neutral = match family {
            "add" | "xor" => ty.zero(),
            "fadd" => self.builder.fneg(ty.zero()),
            _ => sum,
        };
        self.builder.insert_element(self.spread(neutral), sum, 0)
    }

    pub(super) fn close_sum(&mut self, phi: Inst, family: &str) {
        let halve = |sums: Value, level: u32| {
            let [a, b] = [0, 1].map(|half| self.part(sums, half << level, 1 << level));
            match family {
                "add" => self.add(a, b),
                "fadd" => self.builder.binary(Opcode::FAdd, a, b),
                "and" => self.builder.binary(Opcode::And, a, b),
                "or" => self.builder.binary(Opcode::Or, a, b),
                "xor" => self.builder.binary(Opcode::Xor, a, b),
                _ => self.intrinsic(&format!("llvm.{family}"), &[a, b]),
            }
        };
        let sum = (0..self.lanes.ilog2()).rev().fold(self.get(Key::Kept(self.body.next(phi))), halve);
        self.set(Key::Phi(phi), self.builder.extract_element(sum, self.number(0)));
    }

    pub(super) fn run_serial(&mut self) {
        let layout = self.layout;
        if layout.carried.serial.is_empty() {
            return;
        }
        let (first, vectors) = (self.atom(LANE), self.values.clone());
        self.count(self.number(self.lanes), 1, &[], |this, lane| {
            this.atoms.insert(LANE, this.add(first, lane));
            for &inst in layout.carried.serial.iter().filter(|inst| inst.opcode() != Opcode::Store) {
                this.set(Key::Serial(inst), inst.ty().poison());
            }
            for &inst in layout.carried.serial.iter().filter(|inst| this.needed.contains(*inst)).collect::<Vec<_>>() {
                this.builder.set_location(inst.location());
                match this.slots.get(&Key::Ran(inst.block(), None)) {
                    Some(&ran) => {
                        _ = this
                            .when(this.read_lane(ran, lane, this.context.int(1)), |this| this.one_serial(inst, lane))
                    }
                    None => this.one_serial(inst, lane),
                }
            }
            for phi in this.carried().into_iter().filter(|phi| layout.carried.serial.contains(phi)) {
                this.set(Key::Phi(phi), this.in_lane(this.body.next(phi), lane));
            }
        });
        self.values = vectors;
        self.atoms.insert(LANE, first);
    }

    fn one_serial(&mut self, inst: Inst, lane: Value) {
        if inst.opcode() == Opcode::Phi {
            let value = self.serial_phi(inst, lane);
            return self.set(Key::Serial(inst), value);
        }
        let inputs = self.layout.inputs(inst);
        let operands: Vec<Value> = inputs.iter().map(|&value| self.in_lane(value, lane)).collect();
        let value = match self.layout.nest.accesses.get(&inst) {
            Some(access) => {
                self.values.extend(inputs.into_iter().zip(operands));
                let pointer = self.builder.byte_offset(self.value(access.base), self.evaluate(&access.offset));
                if access.is_write() {
                    self.builder.store(self.value(access.value()), pointer, inst.alignment());
                    return;
                }
                self.builder.load(inst.ty(), pointer, inst.alignment()).value()
            }
            None => self.scalar(inst, &operands),
        };
        self.set(Key::Serial(inst), value);
    }

    fn serial_phi(&mut self, phi: Inst, lane: Value) -> Value {
        let node = &self.body.blocks[&phi.block()];
        match node.entries[..] {
            [] => self.get(Key::Phi(phi)),
            [from] if !node.is_join => self.in_lane(incoming(phi, from), lane),
            _ => {
                let slot = self.slot(Key::Phi(phi), phi.ty().vector(self.lanes));
                let edges = phi.incoming().into_iter().filter(|(value, _)| self.is_serial(*value));
                edges.fold(self.builder.extract_element(self.read(slot), lane), |other, (value, from)| {
                    let came =
                        self.read_lane(self.slots[&Key::Ran(phi.block(), Some(from))], lane, self.context.int(1));
                    self.builder.select(came, self.in_lane(value, lane), other)
                })
            }
        }
    }
}
