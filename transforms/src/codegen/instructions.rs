//! Instructions and loops. Loops come out rotated, with a preheader, as the vectorizer wants them.

use super::emitter::Emitter;
use polly_llvm::{FloatPredicate, IntPredicate, Opcode, Value};
use polly_polyhedral::model::LoopId;
use polly_polyhedral::program::{self, Code, Compute, Expr, For, Inst, Register, ValueId};

impl Emitter<'_> {
    pub(super) fn code(&mut self, code: &Code, arguments: Vec<Value>) {
        self.names.routines = code.routines.iter().map(|(id, routine)| (id, self.routine(routine))).collect();
        self.names.arguments = arguments;
        self.body(&code.main);
    }

    pub(super) fn body(&mut self, function: &program::Function) {
        for (variable, register) in &function.variables {
            let ty = if let &Register::Lanes(element, lanes) = register {
                self.type_of(element, lanes)
            } else {
                self.context.int(1)
            };
            let slot = self.slot(ty);
            self.names.variables.insert(variable, (slot, ty));
        }
        self.instructions(&function.body);
    }

    pub(super) fn value(&self, id: ValueId) -> Value {
        self.names.values[&id]
    }

    fn instructions(&mut self, block: &[Inst]) {
        for inst in block {
            match inst {
                Inst::Let(id, compute) => {
                    let value = self.compute(compute);
                    self.names.values.insert(*id, value);
                }
                Inst::Store(value, cells) => self.store(self.value(*value), cells),
                Inst::Set(variable, value) => {
                    _ = self.builder.store(self.value(*value), self.names.variables[variable].0, 1)
                }
                Inst::Prefetch(address) => self.prefetch(address),
                Inst::For(inner) => {
                    self.locate(self.annotations.location(inner.hints.source));
                    let (first, last) = (self.exact(&inner.first), self.exact(&inner.last));
                    match &inner.threads {
                        Some(threads) => self.on_threads(inner, threads, first, last),
                        None => self.repeat(inner, first, last),
                    }
                }
                Inst::If(test, blocks) if blocks[1].is_empty() => {
                    self.when(self.value(*test), |emitter| emitter.arm(&blocks[0]))
                }
                Inst::If(test, blocks) => _ = self.branch(self.value(*test), |emitter, arm| emitter.arm(&blocks[arm])),
                Inst::Call(call) => self.call(call),
                Inst::Fail(operation) => self.fail(*operation),
                Inst::Describe(source, counter) => self.describe(*source, counter),
                Inst::Note(address) => self.note_address(self.value(*address)),
                Inst::Require(length, least) => self.require_length(self.value(*length), least),
            }
        }
    }

    fn compute(&mut self, compute: &Compute) -> Value {
        match compute {
            Compute::Input(input) => self.input(*input),
            Compute::Flag(value) => self.context.int(1).const_int((*value).into()),
            Compute::Integer(value, bits) => {
                let value = self.wrapping(value);
                self.builder.int_cast(value, self.context.int(*bits), true)
            }
            Compute::Test(value) => {
                let value = self.wrapping(value);
                self.is_true(value)
            }
            Compute::Load(cells) => self.load(cells),
            Compute::Get(variable) => {
                let (slot, ty) = self.names.variables[variable];
                self.builder.load(ty, slot, 1).value()
            }
            Compute::Apply(operation, manner, operands) => {
                self.apply(*operation, *manner, &operands.iter().map(|&id| self.value(id)).collect::<Vec<_>>())
            }
            &Compute::IsNegative(id) => {
                self.builder.fcmp(FloatPredicate::OLT, self.value(id), self.value(id).ty().zero())
            }
            &Compute::And([a, b]) => self.builder.binary(Opcode::And, self.value(a), self.value(b)),
            &Compute::Or([a, b]) => self.builder.binary(Opcode::Or, self.value(a), self.value(b)),
            &Compute::Select([test, a, b]) => self.builder.select(self.value(test), self.value(a), self.value(b)),
            Compute::Choose(test, arms) => {
                let results = self.branch(self.value(*test), |emitter, arm| {
                    emitter.arm(&arms[arm].body);
                    emitter.value(arms[arm].value)
                });
                let merged = self.builder.phi(results[0].0.ty());
                results.into_iter().for_each(|(value, from)| merged.add_incoming(value, from));
                merged.value()
            }
            &Compute::Splat(value, lanes) => self.builder.splat(self.value(value), lanes),
            Compute::Build(values) => self.vector(&values.iter().map(|&id| self.value(id)).collect::<Vec<_>>()),
            Compute::Shuffle([a, b], lanes) => self.builder.shuffle(self.value(*a), self.value(*b), lanes),
            Compute::Extract(vector, lane) => {
                let lane = self.exact(lane);
                self.builder.extract_element(self.value(*vector), lane)
            }
            Compute::Mask { live, lanes, bytes } => self.mask(live, *lanes, *bytes),
            &Compute::Fill(filler, like) => self.filler(filler, self.value(like).ty()),
        }
    }

    /// Each statement repeats the source's tests, so its arms are shorter than the source's, and LLVM would run them
    /// whatever the test says. That must not happen to an operation that raises an exception on ordinary numbers.
    fn arm(&mut self, arm: &[Inst]) {
        let is_partial = |inst: &Inst| {
            let Inst::Let(_, Compute::Apply(operation, ..)) = inst else { return false };
            let source = self.model.recipes[operation.index()].inst();
            matches!(source.opcode(), Opcode::FDiv | Opcode::FRem | Opcode::FPToSI | Opcode::FPToUI)
                || source.intrinsic_name().is_some_and(|name| name == "llvm.sqrt")
        };
        if !self.annotations.is_for_vectorizer && arm.iter().any(is_partial) {
            self.builder.call(self.module.intrinsic("llvm.sideeffect", &[]), &[]);
        }
        self.instructions(arm);
    }

    pub(super) fn repeat(&mut self, inner: &For, first: Value, last: Value) {
        let (before, header, after) = (self.builder.block(), self.block("loop"), self.block("exit"));
        self.builder.br(header);
        self.builder.at_end(header);
        let counter = self.builder.phi(self.i64);
        self.names.counters.insert(inner.depth, counter.value());
        self.annotations.access_group = inner.hints.has_independent_accesses.then(|| self.context.distinct_node(&[]));
        self.annotations.is_for_vectorizer = !inner.hints.innermost_of.is_empty() && !inner.hints.is_protected;
        self.aside(|emitter| emitter.instructions(&inner.body));
        self.annotations.is_for_vectorizer = false;

        self.locate(self.annotations.location(inner.hints.source));
        let next = self.builder.binary_nsw(Opcode::Add, counter.value(), self.constant(inner.step));
        let latch = self.builder.cond_br(self.builder.icmp(IntPredicate::SLE, next, last), header, after);
        latch.set_metadata("llvm.loop", Some(self.annotations.loop_id(&inner.hints)));
        self.annotations.access_group = None;
        counter.add_incoming(first, before);
        counter.add_incoming(next, latch.block());
        self.builder.at_end(after);
    }

    /// Lets a debugger show a loop variable of the source.
    fn describe(&mut self, source: LoopId, counter: &Expr) {
        let Some((phi, rises)) = self.model.loops.get(source.index()).and_then(|source| source.variable) else {
            return;
        };
        for record in phi.debug_values() {
            let counter = self.aside(|emitter| emitter.exact(counter));
            let value = if rises { counter } else { self.builder.binary(Opcode::Sub, self.constant(0), counter) };
            self.builder.debug_value(record, self.builder.int_cast(value, phi.ty(), true));
        }
    }
}
