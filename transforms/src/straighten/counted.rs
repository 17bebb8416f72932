//! An innermost loop that counts, and the frame in which new loops do some of its iterations.
//!
//! All arithmetic here wraps as the source's does, so nothing needs to be assumed.

use crate::copies::Copies;
use crate::fusion;
use crate::loop_ids::set_attributes;
use itertools::Itertools;
use polly_analysis::graph::{reachable, value_operands};
use polly_analysis::lanes::{Table, incoming};
use polly_analysis::loop_metadata::{Attributes, DONE, Mode, Transformation, attribute};
use polly_analysis::model::has_role;
use polly_analysis::profile;
use polly_analysis::region::preheader;
use polly_llvm::{Analyses, Block, Builder, Inst, IntPredicate, Loop, Opcode, TypeKind, Value};

/// How many operations deep a linear value may be.
const MAX_DEPTH: usize = 8;
const MAX_INSTRUCTIONS: usize = 400;

pub(super) struct Counted {
    pub of: Loop,
    pub latch: Block,
    /// The phis of the header that gain a constant in each iteration.
    pub steps: Table<Inst, i64>,
    /// The comparison that ends the loop.
    pub test: Inst,
    exit: Block,
}

impl Counted {
    pub fn new(of: Loop, analyses: Analyses) -> Option<Counted> {
        let latch = of.latches().into_iter().exactly_one().ok().filter(|_| of.sub_loops().is_empty())?;
        let end = latch.terminator().filter(|end| end.opcode() == Opcode::Br)?;
        let test = end.condition()?.as_inst().filter(|test| test.opcode() == Opcode::ICmp)?;
        let exit = end.successors().into_iter().find(|&next| !of.contains(next))?;
        let step = |phi: Inst| {
            let next = incoming(phi, latch).as_inst().filter(|next| next.opcode() == Opcode::Add)?;
            let is_own = next.operand(0) == phi.value() && matches!(phi.ty().kind(), TypeKind::Int(32 | 64));
            Some((phi, i32::try_from(next.operand(1).as_const_int().filter(|_| is_own)?).ok()?.into()))
        };
        let counted =
            Counted { of, latch, steps: of.header().phis().into_iter().filter_map(step).collect(), test, exit };
        counted.moving_side(test)?;
        let stays = |block: Block| block == latch || block.successors().into_iter().all(|next| of.contains(next));
        let is_free = |each: Loop| {
            let own = Attributes::of(each);
            !own.is_done() && own.next_request().is_none() && own.mode(Transformation::Vectorize) == Mode::Unspecified
        };
        let is_plain = of.blocks().into_iter().all(stays)
            && of.instructions().count() <= MAX_INSTRUCTIONS
            && of.instructions().all(|inst| has_role(inst, analyses) && inst.intrinsic_name().is_none_or(is_copyable))
            && is_free(of)
            && std::iter::successors(of.parent(), |outer| outer.parent())
                .all(|outer| Attributes::of(outer).next_request().is_none())
            && !profile::is_cold(of);
        is_plain.then_some(counted)
    }

    pub fn inside(&self, value: Value) -> Option<Inst> {
        value.as_inst().filter(|inst| self.of.contains(inst.block()))
    }

    /// Whether `value` is computed in the loop, and gains the same in every iteration.
    pub fn is_linear(&self, value: Value) -> bool {
        self.inside(value).is_some() && matches!(value.ty().kind(), TypeKind::Int(32 | 64)) && self.is_even(value, 0)
    }

    fn is_even(&self, value: Value, depth: usize) -> bool {
        let Some(inst) = self.inside(value) else { return true };
        let is_even = |at: usize| depth < MAX_DEPTH && self.is_even(inst.operand(at), depth + 1);
        let is_fixed = |at: usize| self.inside(inst.operand(at)).is_none();
        match inst.opcode() {
            Opcode::Phi => self.steps.contains_key(&inst),
            Opcode::Add | Opcode::Sub => is_even(0) && is_even(1),
            Opcode::Mul => (is_fixed(0) && is_even(1)) || (is_fixed(1) && is_even(0)),
            Opcode::Shl => inst.operand(1).as_const_int().is_some_and(|by| (0..32).contains(&by)) && is_even(0),
            Opcode::Trunc => is_even(0),
            _ => false,
        }
    }

    /// For an operation on a linear value and one from outside the loop: the place of the first.
    pub fn moving_side(&self, inst: Inst) -> Option<usize> {
        (0..2).find(|&side| self.is_linear(inst.operand(side)) && self.inside(inst.operand(1 - side)).is_none())
    }

    /// The phis of the header that are no counters.
    pub fn carried(&self) -> Vec<Inst> {
        self.of.header().phis().into_iter().filter(|phi| !self.steps.contains_key(phi)).collect()
    }

    /// Whether an iteration needs what the one before has computed from `phi`.
    pub fn is_recurrence(&self, phi: Inst) -> bool {
        let users = |inst: Inst| inst.value().users().into_iter().filter(|user| self.of.contains(user.block()));
        self.inside(incoming(phi, self.latch)).is_some_and(|next| reachable([phi], users).contains(&next))
    }
}

/// A scope holds for one copy of the code, and a block copy is a loop of its own.
fn is_copyable(intrinsic: String) -> bool {
    !intrinsic.starts_with("llvm.mem") && !intrinsic.contains("noalias")
}

/// New code in front of a loop. It runs any number of the first iterations, and the source's loop does the rest.
pub(super) struct Frame<'a> {
    pub counted: &'a Counted,
    pub builder: Builder,
    /// An iteration that is sure to run.
    pub last: Value,
    /// Goes on with what is left.
    pub finish: Block,
    analyses: Analyses,
    source: Block,
    starts: Table<Inst, Value>,
    /// The number of finished iterations.
    done: Inst,
    /// For the carried phis of the header, and the phis of the exit that no formula gives.
    slots: Table<Inst, Inst>,
}

impl<'a> Frame<'a> {
    /// Leaves the builder where at least `least` iterations are to run.
    pub fn open(counted: &'a Counted, least: i64, analyses: Analyses) -> Option<Frame<'a>> {
        let (of, header, before) = (counted.of, counted.of.header(), preheader(counted.of)?);
        let is_closed =
            |user: Inst| of.contains(user.block()) || (user.opcode() == Opcode::Phi && user.block() == counted.exit);
        of.instructions().flat_map(|inst| inst.value().users()).all(is_closed).then_some(())?;
        let (function, source) = (header.function(), before.split_edge(header));
        let (builder, i64) = (Builder::new(function.context()), function.context().int(64));
        let starts: Table<_, _> = header.phis().into_iter().map(|phi| (phi, incoming(phi, source))).collect();
        builder.set_location(of.location());
        before.terminator()?.erase();
        builder.at_end(before);
        let results = counted.exit.phis().into_iter().filter(|&phi| {
            let value = incoming(phi, counted.latch);
            counted.inside(value).is_some() && !counted.is_linear(value)
        });
        let slots = counted.carried().into_iter().chain(results).map(|phi| (phi, builder.entry_alloca(phi.ty())));
        let (slots, done) = (slots.collect(), builder.entry_alloca(i64));
        let [entry, finish] = ["straight", "finish"].map(|name| function.append_block(name));
        let mut frame = Frame { counted, builder, last: i64.zero(), finish, analyses, source, starts, done, slots };
        let (builder, zero) = (&frame.builder, i64.zero());
        builder.store(zero, done.value(), 1);
        counted.carried().iter().for_each(|phi| _ = builder.store(frame.starts[phi], frame.slots[phi].value(), 1));
        // The iteration in which the test first changes is run too.
        let steady = frame.least(frame.steady_test(counted.test, zero), i64.const_int(1 << 60));
        frame.last = builder.select(frame.goes_on(zero), builder.binary(Opcode::Add, steady, i64.const_int(1)), zero);
        builder.cond_br(builder.icmp(IntPredicate::UGE, frame.last, i64.const_int(least - 1)), entry, source);
        builder.at_end(entry);
        Some(frame)
    }

    pub fn number(&self, value: i64) -> Value {
        self.last.ty().const_int(value)
    }

    pub fn least(&self, a: Value, b: Value) -> Value {
        self.builder.select(self.builder.icmp(IntPredicate::ULT, a, b), a, b)
    }

    pub fn done(&self) -> Value {
        self.builder.load(self.last.ty(), self.done.value(), 1).value()
    }

    /// What `value`, which follows from the counters alone, is in an iteration. It is never poison.
    pub fn at(&self, value: Value, iteration: Value) -> Value {
        let builder = &self.builder;
        match self.counted.inside(value) {
            None => builder.freeze(value),
            Some(phi) if phi.opcode() == Opcode::Phi => {
                let step = phi.ty().const_int(self.counted.steps[&phi]);
                let way = builder.binary(Opcode::Mul, builder.int_cast(iteration, phi.ty(), false), step);
                builder.binary(Opcode::Add, builder.freeze(self.starts[&phi]), way)
            }
            Some(inst) => {
                let operand = |own: Value| if own.as_const_int().is_some() { own } else { self.at(own, iteration) };
                let copy = builder.clone_with(inst, &value_operands(inst).into_iter().map(operand).collect_vec());
                copy.drop_poison_flags();
                copy.value()
            }
        }
    }

    /// What a linear value gains in each iteration.
    pub fn step(&self, value: Value) -> Value {
        self.builder.binary(Opcode::Sub, self.at(value, self.number(1)), self.at(value, self.number(0)))
    }

    fn goes_on(&self, iteration: Value) -> Value {
        let (holds, counted) = (self.at(self.counted.test.value(), iteration), self.counted);
        let stays = counted.latch.successors()[0] == counted.of.header();
        if stays { holds } else { self.builder.binary(Opcode::Xor, holds, holds.ty().const_int(-1)) }
    }

    /// For how many more iterations `test` is sure to keep its result.
    pub fn steady_test(&self, test: Inst, iteration: Value) -> Value {
        use IntPredicate::*;
        let side = self.counted.moving_side(test).expect("one side moves");
        let predicate = test.int_predicate().expect("it compares integers");
        // `x <= b` changes one step later than `x < b`.
        let includes = matches!(predicate, SLE | ULE | SGT | UGT) == (side == 0);
        let order = (!matches!(predicate, EQ | NE)).then_some((matches!(predicate, SLT | SLE | SGT | SGE), includes));
        self.steady(test.operand(side), test.operand(1 - side), order, iteration)
    }

    /// For how many more iterations `moving` stays on its side of `bound`. `order` tells whether they are signed, and
    /// whether the bound itself is on the lower side. Without it the sides are "equal" and "unequal".
    pub fn steady(&self, moving: Value, bound: Value, order: Option<(bool, bool)>, iteration: Value) -> Value {
        use {IntPredicate::*, Opcode::*};
        let (builder, ty, step) = (&self.builder, moving.ty(), self.step(moving));
        let [zero, one, most] = [0, 1, -1].map(|value| ty.const_int(value));
        let sign = ty.const_int(if ty == self.last.ty() { i64::MIN } else { i32::MIN.into() });
        let unsigned = |value| if matches!(order, Some((true, _))) { builder.binary(Xor, value, sign) } else { value };
        let [now, bound] = [moving, bound].map(|value| unsigned(self.at(value, iteration)));
        let minus = |a, b| builder.binary(Sub, a, b);
        let [up, down] = match order {
            None => [minus(bound, now), minus(now, bound)]
                .map(|gap| builder.select(builder.icmp(EQ, gap, zero), zero, minus(gap, one))),
            Some((_, includes)) => {
                let is_lower = builder.icmp(if includes { ULE } else { ULT }, now, bound);
                let [top, bottom] =
                    if includes { [bound, builder.binary(Add, bound, one)] } else { [minus(bound, one), bound] };
                [minus(builder.select(is_lower, top, most), now), minus(now, builder.select(is_lower, zero, bottom))]
            }
        };
        let (falls, stands) = (builder.icmp(SLT, step, zero), builder.icmp(EQ, step, zero));
        let pace = builder.select(stands, one, builder.select(falls, minus(zero, step), step));
        let steps = builder.binary(UDiv, builder.select(falls, down, up), pace);
        builder.int_cast(builder.select(stands, most, steps), self.last.ty(), false)
    }

    /// Emits a copy of the loop whose own counter runs from 0 to `last`, and which stands for `covered` iterations of
    /// the source. `edit` gets that counter, and may put other values in the place of instructions.
    pub fn copy(&self, last: Value, covered: Value, hints: &[&str], edit: impl FnOnce(&Copies, Value)) {
        let (Counted { of, latch, exit, .. }, builder) = (self.counted, &self.builder);
        let (header, function, first) = (of.header(), latch.function(), self.done());
        let copies = Copies::of(&of.blocks(), Table::default());
        for phi in header.phis() {
            let load = |slot: &Inst| builder.load(phi.ty(), slot.value(), 1).value();
            copies.enter(phi, self.slots.get(&phi).map_or_else(|| self.at(phi.value(), first), load), builder.block());
        }
        let (before, own_latch, after) = (builder.block(), copies.block(*latch), function.append_block("copied"));
        builder.br(copies.block(header));
        // Nothing comes to this block, but the exit's phis name it.
        own_latch.split_edge(*exit);
        own_latch.terminator().expect("a latch branches").erase();
        builder.before(copies.block(header).instructions()[0]);
        let counter = builder.phi(self.last.ty());
        builder.at_end(own_latch);
        counter.add_incoming(self.number(0), before);
        counter.add_incoming(builder.binary_nsw(Opcode::Add, counter.value(), self.number(1)), own_latch);
        let context = function.context();
        let attributes = Attributes::of(*of).with(hints.iter().map(|name| attribute(context, name, &[])));
        let end = builder.cond_br(builder.icmp(IntPredicate::EQ, counter.value(), last), after, copies.block(header));
        end.set_metadata("llvm.loop", Some(attributes.to_id(context)));
        builder.at_end(after);
        for (&phi, slot) in &self.slots {
            builder.store(copies.value(incoming(phi, *latch)), slot.value(), 1);
        }
        builder.store(builder.binary_nsw(Opcode::Add, first, covered), self.done.value(), 1);
        fusion::settle(&of.blocks().into_iter().map(|block| copies.block(block)).collect_vec(), self.analyses);
        edit(&copies, counter.value());
        builder.at_end(after);
    }

    pub fn close(self) {
        let (Counted { of, latch, exit, .. }, builder) = (self.counted, &self.builder);
        let (function, load) = (latch.function(), |phi: Inst| builder.load(phi.ty(), self.slots[&phi].value(), 1));
        builder.at_end(self.finish);
        for phi in exit.phis() {
            let result = match incoming(phi, *latch) {
                _ if self.slots.contains_key(&phi) => load(phi).value(),
                value if self.counted.is_linear(value) => self.at(value, self.last),
                value => value,
            };
            phi.add_incoming(result, self.finish);
        }
        let has_more = builder.icmp(IntPredicate::ULE, self.done(), self.last);
        builder.cond_br(builder.binary(Opcode::Or, has_more, self.goes_on(self.last)), self.source, *exit);
        builder.before(self.source.terminator().expect("it leads to the header"));
        for phi in of.header().phis() {
            let value =
                if self.slots.contains_key(&phi) { load(phi).value() } else { self.at(phi.value(), self.done()) };
            let edge = phi.incoming().iter().position(|&(_, from)| from == self.source);
            phi.set_operand(edge.expect("the edge was split"), value);
        }
        set_attributes(*of, &Attributes::of(*of).with([attribute(function.context(), DONE, &[])]));
        function.promote_allocas(&self.slots.values().copied().chain([self.done]).collect_vec());
    }
}
