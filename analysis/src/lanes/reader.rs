//! Reads the integers and pointers of a loop as polynomials.
//!
//! A form always equals its value modulo the value's width, which is all that an address needs. Extending or comparing
//! needs more: either LLVM's flags rule out wrapping, or the form gets *needs*, which the guard tests.

use super::body::{Body, Table, incoming};
use super::forms::*;
use super::invariants::Invariants;
use polly_llvm::{Block, Inst, IntPredicate, Opcode, Type, TypeKind, Value};

const MAX_DEPTH: usize = 24;

#[derive(Clone, Debug)]
pub(super) struct Reading {
    pub form: Form,
    /// The form is the signed value itself.
    is_exact: bool,
    /// None of these may be negative in any iteration.
    pub needs: Vec<Form>,
}

impl Reading {
    fn exact(form: Form) -> Reading {
        Reading { form, is_exact: true, needs: Vec::new() }
    }

    fn with(self, other: Reading, is_exact: bool, combine: impl Fn(&Form, &Form) -> Form) -> Reading {
        let is_exact = is_exact && self.is_exact && other.is_exact;
        Reading { form: combine(&self.form, &other.form), is_exact, needs: [self.needs, other.needs].concat() }
    }

    /// Of a value whose form stays between `low` and `high`.
    fn between(mut self, low: Option<i128>, high: Option<i128>) -> Option<Reading> {
        self.needs.extend(low.map(|low| self.form.minus(&number(low))));
        self.needs.extend(high.map(|high| number(high).minus(&self.form)));
        (!self.needs.iter().any(has_data)).then_some(Reading { is_exact: true, ..self })
    }
}

fn bits(value: Value) -> u32 {
    if let TypeKind::Int(bits) = value.ty().kind() { bits } else { 64 }
}

/// The greatest value that we let a form of this many bits have.
fn greatest(bits: u32) -> i128 {
    (1 << (bits - 1).min(62)) - 1
}

pub(super) struct Reader<'a> {
    body: &'a Body,
    invariants: &'a Invariants,
    pub symbols: Symbols,
    known: Table<Value, Reading>,
    loads: Table<(Form, Type), Value>,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(body: &'a Body, invariants: &'a Invariants) -> Reader<'a> {
        let symbols = Symbols::new(body.exit.function().module());
        Reader { body, invariants, symbols, known: Table::default(), loads: Table::default(), depth: 0 }
    }

    pub fn atom(&mut self, value: Value) -> Atom {
        let index = self.symbols.values.insert_full(value).0;
        if self.invariants.has(value, self.body) { Atom::Fixed(index) } else { Atom::Data(index) }
    }

    pub fn read(&mut self, value: Value) -> Reading {
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        self.depth += 1;
        let is_small = |reading: &Reading| is_modest(&reading.form) && reading.form.degree() <= 4;
        let reading = if self.depth < MAX_DEPTH && bits(value) <= 64 { self.translate(value) } else { None };
        self.depth -= 1;
        let reading = reading.filter(is_small).unwrap_or_else(|| Reading::exact(Form::atom(self.atom(value))));
        self.known.entry(value).or_insert(reading).clone()
    }

    fn signed(&mut self, value: Value) -> Option<Reading> {
        let (reading, most) = (self.read(value), greatest(bits(value)));
        if reading.is_exact { Some(reading) } else { reading.between(Some(-most - 1), Some(most)) }
    }

    /// For a value that is the same whether taken as signed or unsigned.
    fn natural(&mut self, value: Value) -> Option<Reading> {
        let reading = self.signed(value)?;
        let is_known = value.known_signed_range(self.body.exit.function().module()).0 >= 0;
        if is_known { Some(reading) } else { reading.between(Some(0), None) }
    }

    fn translate(&mut self, value: Value) -> Option<Reading> {
        use Opcode::*;
        if let Some(known) = value.as_const_int() {
            return Some(Reading::exact(number(known)));
        }
        if let Some(step) = value.gep_parts(self.body.exit.function().module()) {
            let offset = self.offset(step.constant, &step.terms)?;
            return Some(self.read(step.base).with(offset, true, Form::plus));
        }
        let inst = value.as_inst()?;
        let constant = || inst.operand(1).as_const_int();
        let shift = || constant().filter(|count| (0..i128::from(bits(value)) - 1).contains(count));
        let mut both = |is_exact, combine: fn(&Form, &Form) -> Form| {
            Some(self.read(inst.operand(0)).with(self.read(inst.operand(1)), is_exact, combine))
        };
        match inst.opcode() {
            Add => both(inst.has_nsw(), Form::plus),
            Or if inst.is_disjoint() => both(true, Form::plus),
            Sub => both(inst.has_nsw(), Form::minus),
            Mul => both(inst.has_nsw(), Form::times),
            Xor if constant()? == -1 => both(true, |form, minus_one| minus_one.minus(form)),
            Shl => Some(self.read(inst.operand(0)).with(
                Reading::exact(number(1i128 << shift()?)),
                inst.has_nsw(),
                Form::times,
            )),
            AShr => {
                let (reading, divisor) = (self.signed(inst.operand(0))?, 1 << shift()?);
                let form = reading.form.map_terms(|_, factor| factor / divisor);
                (reading.form.content() % divisor == 0).then_some(Reading { form, ..reading })
            }
            And if constant()? == u32::MAX.into() => self.read(inst.operand(0)).between(Some(0), constant()),
            // Fortran takes a negative extent as 0.
            Call if inst.intrinsic_name()? == "llvm.smax"
                && constant()? == 0
                && self.invariants.has(value, self.body) =>
            {
                self.signed(inst.operand(0))?.between(Some(0), None)
            }
            Select => self.either(inst.operand(0), [1, 2].map(|side| inst.operand(side))),
            ZExt | SExt if bits(inst.operand(0)) == 1 => {
                let set = value.ty().const_int(if inst.opcode() == ZExt { 1 } else { -1 });
                self.either(inst.operand(0), [set, value.ty().zero()])
            }
            SExt if bits(inst.operand(0)) > 1 => self.signed(inst.operand(0)),
            ZExt if inst.is_nneg() => self.signed(inst.operand(0)),
            ZExt if bits(inst.operand(0)) >= 32 => self.natural(inst.operand(0)),
            Trunc if bits(value) >= 32 && bits(inst.operand(0)) <= 64 => {
                Some(self.read(inst.operand(0)).with(Reading::exact(Form::default()), inst.has_nsw(), Form::plus))
            }
            // LLVM computes an address on each way to a join if it has it on one of them.
            Phi if self
                .body
                .blocks
                .get(&inst.block())
                .is_some_and(|node| node.entries.iter().all(|from| self.body.blocks[from].cycle == node.cycle))
                && self.body.headed_by(inst.block()).is_none() =>
            {
                let all: Vec<Reading> = inst.operands().into_iter().map(|value| self.read(value)).collect();
                let is_same = all.iter().all(|reading| reading.form == all[0].form);
                all.into_iter().reduce(|a, b| a.with(b, true, |form, _| form.clone())).filter(|_| is_same)
            }
            // No store changes what a hoisted load reads, so one stands for all that read the same.
            Load if self.invariants.hoisted.contains(&inst) => {
                let address = Some(self.read(inst.operand(0))).filter(|address| address.needs.is_empty())?.form;
                let first = *self.loads.entry((address, inst.ty())).or_insert(value);
                Some(Reading::exact(Form::atom(self.atom(first))))
            }
            Phi => {
                let counter = Form::atom(Atom::Counter(self.body.headed_by(inst.block())?));
                let step = self.step(inst)?;
                Some(self.read(incoming(inst, self.body.cycles[self.body.cycle_of(inst)].preheader)).with(
                    step,
                    true,
                    |start, step| start.plus(&step.times(&counter)),
                ))
            }
            _ => None,
        }
    }

    /// A choice between two values at a fixed distance, as of an upwind cell. As an atom, a set `flag` is -1.
    fn either(&mut self, flag: Value, sides: [Value; 2]) -> Option<Reading> {
        let is_number = matches!(sides[0].ty().kind(), TypeKind::Int(2..) | TypeKind::Pointer { .. });
        (is_number && !self.invariants.has(flag, self.body)).then_some(())?;
        let [set, clear] = sides.map(|side| self.read(side));
        let gap = clear.form.minus(&set.form);
        let is_size = |atom| matches!(atom, Atom::Fixed(index) if matches!(self.symbols.values[index].ty().kind(), TypeKind::Int(_)));
        (set.is_exact && clear.is_exact && gap.atoms().all(is_size)).then_some(())?;
        let shift = gap.times(&Form::atom(self.atom(flag)));
        Some(clear.with(set, true, |clear, _| clear.plus(&shift)))
    }

    fn offset(&mut self, constant: i64, terms: &[(Value, i64)]) -> Option<Reading> {
        terms.iter().try_fold(Reading::exact(number(constant)), |sum, &(index, scale)| {
            let reading = if bits(index) == 64 { Some(self.read(index)) } else { self.signed(index) };
            let reading = reading.unwrap_or_else(|| Reading::exact(Form::atom(self.atom(index))));
            (bits(index) <= 64).then(|| sum.with(reading, true, |sum, index| sum.plus(&index.scale(scale.into()))))
        })
    }

    /// What a header's phi gains in each iteration, if that is always the same.
    pub fn step(&mut self, phi: Inst) -> Option<Reading> {
        let (mut step, mut value) = (Reading::exact(Form::default()), self.body.next(phi));
        while value != phi.value() {
            let inst = value.as_inst().filter(|&inst| self.body.contains(inst))?;
            let is_known = |value: Value| self.invariants.has(value, self.body);
            let (before, gain) = match inst.opcode() {
                Opcode::GetElementPtr => {
                    let parts = value.gep_parts(self.body.exit.function().module())?;
                    parts.terms.iter().all(|&(index, _)| is_known(index)).then_some(())?;
                    (parts.base, self.offset(parts.constant, &parts.terms)?)
                }
                Opcode::Add if is_known(inst.operand(0)) => (inst.operand(1), self.read(inst.operand(0))),
                Opcode::Add | Opcode::Sub if is_known(inst.operand(1)) => (inst.operand(0), self.read(inst.operand(1))),
                _ => return None,
            };
            let is_exact = inst.has_nsw() || inst.opcode() == Opcode::GetElementPtr;
            step = step.with(gain, is_exact, if inst.opcode() == Opcode::Sub { Form::minus } else { Form::plus });
            value = before;
        }
        (bits(value) > 1).then_some(step)
    }

    /// The comparison that holds on the edge from `block` to `next`: a form that is not negative, or with `true` not zero.
    fn comparison(&mut self, block: Block, next: Block) -> Option<(Reading, bool, u32)> {
        use IntPredicate::*;
        let end = block.terminator().filter(|end| end.opcode() == Opcode::Br)?;
        let test = end.condition()?.as_inst()?;
        let (predicate, holds) = (test.int_predicate()?, end.successors()[0] == next);
        let [a, b] = [0, 1].map(|side| match predicate {
            EQ | NE => Some(self.read(test.operand(side))),
            ULT | ULE | UGT | UGE => self.natural(test.operand(side)),
            _ => self.signed(test.operand(side)),
        });
        let mut gap = a?.with(b?, true, Form::minus);
        gap.form = match (predicate, holds) {
            (EQ, true) | (NE, false) => return None,
            (EQ | NE, _) => gap.form,
            (SGE | UGE, true) | (SLT | ULT, false) => gap.form,
            (SGT | UGT, true) | (SLE | ULE, false) => gap.form.minus(&number(1)),
            (SLE | ULE, true) | (SGT | UGT, false) => gap.form.scale(-1),
            (SLT | ULT, true) | (SGE | UGE, false) => number(-1).minus(&gap.form),
        };
        (!has_data(&gap.form) && bits(test.operand(0)) <= 64).then_some((
            gap,
            matches!(predicate, EQ | NE),
            bits(test.operand(0)),
        ))
    }

    /// The last value of a loop's counter by the exit test of `block`, and what that needs.
    fn last(&mut self, cycle: usize, block: Block) -> Option<Reading> {
        let stay = block.successors().into_iter().find(|&next| self.body.is_within(next, cycle))?;
        let (Reading { form, is_exact, mut needs }, until_zero, bits) = self.comparison(block, stay)?;
        let (step, start) = split(&form, Atom::Counter(cycle))?;
        let step = step.as_constant().filter(|&step| step < 0 || (until_zero && step > 0))?;
        let distance = if until_zero { start.scale(-step.signum()) } else { start.minus(&number(step)) };
        let last = self.symbols.quotient(&distance, step.abs())?;
        if until_zero {
            needs.push(last.scale(step.abs()).minus(&distance));
            needs.extend((!is_exact).then(|| number(greatest(bits)).minus(&distance)));
        }
        // A counter that cannot wrap must meet its bound. Otherwise the test around the loop may say as much.
        if cycle == 0 || !(until_zero && is_exact || self.is_tested(&distance, self.body.cycles[cycle].preheader)) {
            needs.push(last.clone());
        }
        Some(Reading { form: last, is_exact, needs })
    }

    /// Whether `block` is reached only if `form` is not negative.
    fn is_tested(&mut self, form: &Form, block: Block) -> bool {
        let body = self.body;
        body.ancestors(block).filter(|block| !body.blocks[block].is_join).any(|block| {
            let known = body.blocks[&block].parent.and_then(|parent| self.comparison(parent, block));
            known.is_some_and(|(gap, is_inequality, _)| {
                !is_inequality && gap.needs.is_empty() && is_at_most(&gap.form, form)
            })
        })
    }

    /// Finds the trips of all loops, and returns what they need.
    pub fn count_trips(&mut self) -> Vec<Form> {
        let (body, mut needs) = (self.body, Vec::new());
        for (index, cycle) in body.cycles.iter().enumerate() {
            let is_own = |block: &Block| body.blocks[block].cycle == index && (index > 0 || *block == cycle.latch);
            let is_exiting = |block: &Block| cycle.exits.iter().any(|(from, _)| from == block);
            let mut tests = body.ancestors(cycle.latch).filter(is_own).filter(is_exiting);
            let found = tests.find_map(|block| Some((block, self.last(index, block)?)));
            let trip = |(block, last): &(Block, Reading)| Trip {
                last: last.form.clone(),
                is_exact: cycle.exits.len() == 1 && *block == cycle.latch,
            };
            self.symbols.trips.push(found.as_ref().map(trip));
            match found.and_then(|(_, last)| self.settle(&last.needs)) {
                Some(settled) => needs.extend(settled),
                None => self.symbols.trips[index] = None,
            }
        }
        needs
    }

    /// Fixed forms which, if none is negative, show the same of `needs` in all iterations.
    pub fn settle(&self, needs: &[Form]) -> Option<Vec<Form>> {
        let mut settled = Vec::new();
        for need in needs {
            let least = self.symbols.lowest(need, &every, &mut settled)?;
            settled.push(least);
        }
        settled.iter().all(|need| self.symbols.range(need).1 >= 0).then_some(settled)
    }
}
