//! The loop over the groups, and how it joins the source's loop.
//!
//! The source's loop stays. It runs from the start if the guard fails, and otherwise what the groups leave over.

use super::emitter::{Emitter, Key, Slot, is_vector};
use crate::codegen::{Generated, Setting, tracer};
use crate::divisions;
use polly_analysis::lanes::{LANE, Plan, incoming};
use polly_analysis::loop_metadata::{DONE, attribute};
use polly_llvm::{Block, Inst, IntPredicate, Opcode, TypeKind, Value};

pub(crate) fn generate(plan: &Plan, setting: Setting) -> Generated {
    let mut emitter = Emitter::new(plan);
    let (function, context, lane_loop) = (emitter.function, emitter.context, &emitter.body.cycles[0]);
    let source = lane_loop.preheader.split_edge(lane_loop.header);
    let (guard, fallback) = (emitter.block("guard"), emitter.block("fallback"));
    lane_loop.preheader.terminator().expect("a preheader ends in a branch").set_successor(0, guard);
    emitter.builder.at_end(guard);
    emitter.builder.set_location(lane_loop.location);
    let phis = lane_loop.header.phis();
    let starts: Vec<Value> = phis.iter().map(|&phi| incoming(phi, source)).collect();
    emitter.starts = phis.iter().copied().zip(starts.iter().copied()).collect();
    phis.iter().zip(starts).for_each(|(&phi, start)| emitter.set(Key::Phi(phi), start));
    let past_sizes = emitter.guard(fallback);
    let heap = emitter.place_buffers(fallback);
    let trace = |emitter: &mut Emitter, way: &str| {
        if setting.options.trace {
            emitter.calls_library = true;
            emitter.builder.call(tracer(function, &format!("{way} {}", setting.name)), &[]);
        }
    };
    trace(&mut emitter, "optimized");
    let resumes = emitter.groups(heap, source);
    emitter.builder.at_end(fallback);
    trace(&mut emitter, "fallback");
    emitter.builder.br(source);

    emitter.builder.before(source.terminator().expect("it leads to the header"));
    for phi in phis.into_iter().filter(|_| resumes) {
        let edge = phi.incoming().iter().position(|&(_, from)| from == source).expect("the edge was split");
        phi.set_operand(edge, emitter.get(Key::Phi(phi)));
    }
    for cycle in &emitter.body.cycles {
        let id = cycle.attributes.clone().with([attribute(context, DONE, &[])]).to_id(context);
        cycle.latch.terminator().expect("a latch branches").set_metadata("llvm.loop", Some(id));
    }
    // A nest has a function of its own, so that it takes no registers and no stack from the source's loops.
    let movable = function.blocks().into_iter().skip_while(|&block| block != past_sizes);
    let movable: Vec<Block> = movable.filter(|_| emitter.body.cycles.len() > 1).collect();
    let mut attributes = vec!["noinline".to_owned()];
    // Without this x86 would split our vectors to the width that it prefers.
    let needed_bits = 8 * plan.shape.register;
    let is_narrower = |bits: String| bits.parse().is_ok_and(|bits: u32| bits < needed_bits);
    if function.string_attribute("min-legal-vector-width").is_some_and(is_narrower) {
        attributes.push(format!("min-legal-vector-width={needed_bits}"));
    }
    if emitter.needed.iter().any(|inst| inst.opcode() == Opcode::FDiv) {
        divisions::mark(function);
    }
    polly_polyhedral::faults::panic_if_asked("emission");
    function.promote_allocas(&emitter.allocas);
    Generated {
        calls_library: emitter.calls_library,
        movable,
        attributes,
        has_final_addresses: true,
        ..Generated::default()
    }
}

impl Emitter<'_> {
    /// The value of a phi of the lane loop's header once `done` iterations are, in each lane if that is a vector.
    pub(super) fn state(&self, phi: Inst, done: Value) -> Value {
        let Some(step) = self.layout.nest.inductions.get(&phi) else { return self.get(Key::Phi(phi)) };
        let (start, way) = (self.starts[&phi], self.times(self.evaluate(step), done));
        match phi.ty().kind() {
            TypeKind::Pointer { .. } => self.builder.byte_offset(start, way),
            _ => self.add(start, self.builder.int_cast(way, phi.ty(), true)),
        }
    }

    fn counters(&self, phi: Inst) -> Value {
        let (first, step) =
            (self.spread(self.state(phi, self.atom(LANE))), self.evaluate(&self.layout.nest.inductions[&phi]));
        let is_pointer = matches!(phi.ty().kind(), TypeKind::Pointer { .. });
        let ty = if is_pointer { self.i64 } else { phi.ty() };
        let ways = self.times(self.lane_numbers(ty), self.spread(self.builder.int_cast(step, ty, true)));
        if is_pointer { self.builder.byte_offset(first, ways) } else { self.add(first, ways) }
    }

    /// The phi of the header whose next value `value` is.
    fn successor_of(&self, value: Value) -> Option<Inst> {
        self.body.cycles[0].header.phis().into_iter().find(|&phi| self.body.next(phi) == value)
    }

    /// Returns whether the source's loop does what is left. An innermost one has a copy for that, as LLVM compiles it
    /// better if it always starts at the start.
    fn groups(&mut self, heap: Option<Value>, source: Block) -> bool {
        let (body, lane_loop) = (self.body, &self.body.cycles[0]);
        let results: Vec<(Inst, Value)> =
            body.exit.phis().into_iter().map(|phi| (phi, incoming(phi, lane_loop.latch))).collect();
        let is_known = |&(_, value): &(Inst, Value)| {
            self.layout.nest.invariants.has(value, body) || self.successor_of(value).is_some()
        };
        // Other results come from the source's loop, which then keeps the last iteration.
        let can_finish = results.iter().all(is_known);
        let count = self.add(self.evaluate(self.plan.last()), self.number(1));
        let limit = self.add(count, self.number(i64::from(can_finish) - 1 - i64::from(self.lanes)));
        let (done, run) = (self.spilled(self.number(0)), self.spilled(self.number(self.lanes)));
        let [top, group, rest] = ["top", "group", "rest"].map(|name| self.block(name));
        let entry = self.builder.br(top);
        self.builder.at_end(top);
        self.atoms.insert(LANE, self.read(done));
        self.builder.cond_br(self.builder.icmp(IntPredicate::SLE, self.atom(LANE), limit), group, rest);

        self.builder.at_end(group);
        let errno = self.open_errors();
        self.group(errno);
        self.builder.set_location(lane_loop.location);
        self.write(done, self.builder.binary_nsw(Opcode::Add, self.atom(LANE), self.number(self.lanes)));
        self.write(run, self.number(self.lanes));
        let id = self.loop_id(&lane_loop.attributes, &["unroll.disable"]);
        self.builder.br(top).set_metadata("llvm.loop", Some(id));

        let copy = (self.layout.buffers.iter().all(|buffer| buffer.written.is_empty() || buffer.scope.is_some())
            && heap.is_none()
            && body.cycles.len() == 1)
            .then(|| self.resume(done, run, entry));
        if let Some(retreat) = self.retreat {
            self.builder.at_end(retreat);
            errno.into_iter().for_each(|code| self.restore_errno(code));
            self.builder.br(copy.unwrap_or(rest));
        }

        self.builder.at_end(rest);
        let finished = self.read(done);
        let is_complete = self.builder.icmp(IntPredicate::EQ, finished, count);
        self.when(is_complete, Self::flush_private);
        self.release_buffers(heap);
        lane_loop.header.phis().into_iter().for_each(|phi| self.set(Key::Phi(phi), self.state(phi, finished)));
        if can_finish {
            for (phi, value) in results {
                let result = self.successor_of(value).map_or_else(|| self.value(value), |own| self.get(Key::Phi(own)));
                phi.add_incoming(result, self.builder.block());
            }
            self.builder.cond_br(is_complete, body.exit, copy.unwrap_or(source));
        } else {
            self.builder.br(copy.unwrap_or(source));
        }
        copy.is_none()
    }

    /// Returns the start of a scalar copy of the loop, in a loop around the groups. `entry` leads to their top.
    fn resume(&mut self, done: Slot, run: Slot, entry: Inst) -> Block {
        let (top, copy, again) = (entry.successors()[0], self.block("scalar"), self.block("again"));
        self.builder.at_end(copy);
        self.scalar_copy(done, run, again);
        self.builder.at_end(again);
        self.builder.br(top);
        // A search often ends at once, and a record is broken most often at the start.
        entry.set_successor(0, if self.layout.is_search() { copy } else { again });
        copy
    }

    fn group(&mut self, errno: Option<Value>) {
        let (layout, lane_loop) = (self.layout, &self.body.cycles[0]);
        for test in &layout.tests.each_group {
            let holds = self.holds(test, |this, form| this.evaluate(form));
            self.retreat_if(self.not(holds));
        }
        for phi in lane_loop.header.phis().into_iter().filter(|phi| !layout.carried.serial.contains(phi)) {
            let value = match layout.carried.sums.get(&phi) {
                Some(family) => self.open_sum(phi, family),
                None if layout.nest.inductions.contains_key(&phi) => self.counters(phi),
                None => self.get(Key::Phi(phi)),
            };
            self.values.insert(phi.value(), value);
        }
        self.hold_stores();
        self.open_serial();
        self.walk(lane_loop.header);
        layout.carried.records.iter().for_each(|&phi| self.test_record(phi));
        errno.into_iter().for_each(|code| self.close_errors(code));
        layout.carried.sums.iter().for_each(|(&phi, family)| self.close_sum(phi, family));
        layout.carried.delays.iter().for_each(|&phi| self.close_delay(phi));
        self.release_stores();
        self.flush_stages(0);
        self.run_serial();
    }

    /// Gives the group up if any lane would change `record`.
    fn test_record(&mut self, record: Inst) {
        let bits = |value: Value| match value.ty().element().kind() {
            TypeKind::Float(bits) => {
                self.builder.cast(Opcode::BitCast, value, self.context.int(bits).vector(self.lanes))
            }
            _ => value,
        };
        let next = self.get(Key::Kept(self.body.next(record)));
        let old = self.storable(self.vector(record.value()));
        let next = if is_vector(next) { next } else { self.storable(self.spread(next)) };
        let same = self.builder.freeze(self.builder.icmp(IntPredicate::EQ, bits(next), bits(old)));
        self.retreat_if(self.not(self.all(same)));
    }
}
