//! The way of a group through the body.
//!
//! A branch that is the same in all lanes stays a branch. Any other splits the mask, and each side is jumped over if
//! no lane takes it. A loop goes round as long as any lane does.

use super::emitter::{Emitter, Key, is_vector};
use polly_analysis::lanes::{Atom, incoming};
use polly_analysis::model::may_raise;
use polly_llvm::{Block, Inst, IntPredicate, Opcode, Type, Value};

/// It takes about as long to run this many instructions for no lane as to jump over them.
const CHEAP: usize = 10;

impl Emitter<'_> {
    /// Emits `block` and all below it.
    pub(super) fn walk(&mut self, block: Block) {
        let (body, node) = (self.body, &self.body.blocks[&block]);
        node.joins.iter().for_each(|&join| self.expect(join));
        if let Some(cycle) = body.headed_by(block) {
            self.fill_stages(cycle);
        }
        self.note_lanes(block, None);
        let is_wanted = |inst: &Inst| self.needed.contains(inst) && !body.is_ignored(*inst);
        for inst in body.instructions_of(block).into_iter().filter(is_wanted).collect::<Vec<_>>() {
            let carried = &self.layout.carried;
            if !carried.serial.contains(&inst) && !carried.delays.contains(&inst) && self.layout.chooser(inst).is_none()
            {
                self.builder.set_location(inst.location().or(body.cycles[node.cycle].location));
                self.instruction(inst);
                self.keep(inst);
                self.delay(inst);
                self.advance(inst);
            }
        }
        let end = block.terminator().expect("the block is complete");
        self.builder.set_location(end.location().or(body.cycles[node.cycle].location));
        if body.cycles[node.cycle].latch == block && node.cycle > 0 {
            self.flush_stages(node.cycle);
        }
        match body.cycles.iter().position(|cycle| cycle.latch == block) {
            Some(0) => {}
            Some(_) if self.layout.wave.is_some() => self.end_step(),
            _ => self.branch(end),
        }
        node.joins.iter().for_each(|&join| self.join(join));
    }

    /// The value of a phi, other than one in the header of the lane loop.
    pub(super) fn phi(&self, phi: Inst) -> Value {
        let node = &self.body.blocks[&phi.block()];
        match node.is_join || self.body.headed_by(phi.block()).is_some() {
            true if self.phi_type(phi).element() == phi.ty() => self.get(Key::Phi(phi)),
            true => self.builder.int_cast(self.get(Key::Phi(phi)), self.type_of(phi.value()), false),
            false => self.value(incoming(phi, node.entries[0])),
        }
    }

    pub(super) fn phis(&self, block: Block) -> Vec<Inst> {
        block.phis().into_iter().filter(|phi| self.needed.contains(phi)).collect()
    }

    /// A serial phi gets here only what is not serial itself, and always as a vector. Where lanes leave a loop with
    /// its counter, they blend only the bits that are used.
    fn phi_type(&self, phi: Inst) -> Type {
        let is_blended = self.body.blocks[&phi.block()].is_join && self.layout.spread.is_divergent(phi.block());
        match phi.value().users()[..] {
            _ if self.layout.carried.serial.contains(&phi) => phi.ty().vector(self.lanes),
            [cut] if cut.opcode() == Opcode::Trunc && is_blended && self.layout.wave.is_none() => {
                cut.ty().vector(self.lanes)
            }
            _ => self.type_of(phi.value()),
        }
    }

    /// Notes that no lane has come to `join` yet.
    fn expect(&mut self, join: Block) {
        let none = if self.layout.spread.is_divergent(join) { self.mask_type() } else { self.context.int(1) }.zero();
        self.set(Key::Reached(join), none);
        self.phis(join).into_iter().for_each(|phi| self.set(Key::Phi(phi), self.phi_type(phi).poison()));
    }

    fn join(&mut self, join: Block) {
        let reached = self.get(Key::Reached(join));
        match self.body.blocks[&join].follows {
            true => self.walk(join),
            false if is_vector(reached) => self.unless_idle(reached, join, |this| this.walk(join)),
            false => _ = self.when(reached, |this| this.walk(join)),
        }
    }

    /// Emits `work`, which starts at `block`, for the lanes of `mask`.
    fn unless_idle(&mut self, mask: Value, block: Block, work: impl FnOnce(&mut Self)) {
        let (body, below) = (self.body, self.body.below(block));
        let mut all = below.iter().flat_map(|block| block.instructions()).filter(|inst| self.needed.contains(inst));
        let is_harmless = |inst: Inst| {
            let is_plain =
                inst.is_speculatable() && !matches!(inst.opcode(), Opcode::Load | Opcode::FDiv | Opcode::Call);
            inst.opcode() == Opcode::Phi
                || (inst.opcode() == Opcode::Br
                    && inst.successors().len() == 1
                    && body.headed_by(inst.successors()[0]).is_none())
                || (is_plain && (self.layout.spread.varies(inst.value()) || !may_raise(inst)))
        };
        if body.headed_by(block).is_none() && all.clone().count() <= CHEAP && all.all(is_harmless) {
            self.with_mask(Some(mask), work);
        } else {
            self.when(self.any(mask), |this| this.with_mask(Some(mask), work));
        }
    }

    /// Whether `end` goes to `next`.
    pub(super) fn goes_to(&self, end: Inst, next: Block) -> Value {
        let tested = self.value(end.condition().expect("a branch with two ways has a condition"));
        if end.opcode() == Opcode::Br {
            return if end.successors()[0] == next { tested } else { self.not(tested) };
        }
        let is_default = end.successors()[0] == next;
        let is_case = |(case, _): (Value, Block)| {
            self.builder.icmp(IntPredicate::EQ, tested, if is_vector(tested) { self.spread(case) } else { case })
        };
        let cases = end.switch_cases().into_iter().filter(|&(_, to)| (to == next) != is_default).map(is_case);
        let any = cases.reduce(|a, b| self.builder.binary(Opcode::Or, a, b)).expect("another case leads elsewhere");
        if is_default { self.not(any) } else { any }
    }

    fn branch(&mut self, end: Inst) {
        let (body, from) = (self.body, end.block());
        for &(_, away) in body.cycles[0].exits.iter().filter(|(exiting, _)| *exiting == from) {
            // Lanes after the one that leaves may hold poison.
            let leaves = self.spread(self.builder.freeze(self.goes_to(end, away)));
            self.retreat_if(self.any(self.live_where(leaves)));
        }
        let assumed = self.layout.nest.invariants.assumed.get(&from);
        let ways = assumed.map_or_else(|| body.successors(from), |&way| vec![way]);
        if !self.layout.spread.branch_varies(from, body) {
            return self.choose(end, &ways);
        }
        let mut rest = self.live();
        for &next in &ways {
            let mask = if Some(&next) == ways.last() { rest } else { self.live_where(self.goes_to(end, next)) };
            rest = self.builder.binary(Opcode::Xor, rest, mask);
            match body.blocks[&next].is_join {
                true => self.with_mask(Some(mask), |this| this.edge(from, next)),
                false => self.unless_idle(mask, next, |this| this.edge(from, next)),
            }
        }
    }

    fn choose(&mut self, end: Inst, ways: &[Block]) {
        match *ways {
            [] => {}
            [only] => self.edge(end.block(), only),
            [first, ..] => {
                self.either(
                    self.goes_to(end, first),
                    |this| this.edge(end.block(), first),
                    |this| this.choose(end, &ways[1..]),
                );
            }
        }
    }

    fn edge(&mut self, from: Block, to: Block) {
        let (cycle, is_divergent) = (self.body.headed_by(to), self.layout.spread.is_divergent(to));
        if cycle.is_none() && !self.body.blocks[&to].is_join {
            return self.walk(to);
        }
        if cycle.is_some() && self.layout.wave.is_some() {
            return self.run_wave();
        }
        for phi in self.phis(to) {
            let value = incoming(phi, from);
            if value.as_inst().is_some_and(|inst| self.layout.carried.serial.contains(&inst)) {
                self.note_lanes(to, Some(from));
                continue;
            }
            let (value, ty) = (self.value(value), self.phi_type(phi));
            let value = if ty == phi.ty() { value } else { self.spread(value) };
            let value = if value.ty() == ty { value } else { self.builder.int_cast(value, ty, false) };
            let value =
                if is_divergent && cycle.is_none() { self.blend(value, self.get(Key::Phi(phi))) } else { value };
            self.set(Key::Phi(phi), value);
        }
        match cycle {
            Some(cycle) => self.go_round(cycle, from),
            None if is_divergent => {
                self.set(Key::Reached(to), self.builder.binary(Opcode::Or, self.get(Key::Reached(to)), self.live()));
            }
            None => self.set(Key::Reached(to), self.context.int(1).const_int(-1)),
        }
    }

    /// Enters an inner loop, or takes its back edge. Code that follows runs when no lane does so again.
    fn go_round(&mut self, index: usize, from: Block) {
        let cycle = &self.body.cycles[index];
        let is_divergent = self.layout.spread.is_divergent(cycle.header);
        if is_divergent {
            self.set(Key::Reached(cycle.header), self.live());
        }
        if from == cycle.latch {
            let counter = self.builder.binary_nsw(Opcode::Add, self.atoms[&Atom::Counter(index)], self.number(1));
            self.set(Key::Counter(index), counter);
            let id = self.loop_id(&cycle.attributes, &["unroll.runtime.disable"]);
            self.builder.br(self.heads[&index]).set_metadata("llvm.loop", Some(id));
            return self.builder.at_end(self.block("never"));
        }
        self.set(Key::Counter(index), self.number(0));
        let head = self.block("inner");
        self.heads.insert(index, head);
        self.builder.br(head);
        self.builder.at_end(head);
        self.atoms.insert(Atom::Counter(index), self.get(Key::Counter(index)));
        let mask = if is_divergent { Some(self.get(Key::Reached(cycle.header))) } else { self.mask };
        self.with_mask(mask, |this| this.walk(cycle.header));
    }
}
