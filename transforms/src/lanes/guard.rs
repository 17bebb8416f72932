//! What runs before the first group: the hoisted loads, and the tests.

use super::emitter::Emitter;
use crate::arithmetic::operate;
use crate::codegen::runtime;
use polly_analysis::lanes::{Atom, Derived, Form, Test};
use polly_llvm::{Block, IntPredicate, Opcode, Value};
use polly_polyhedral::Op;

impl Emitter<'_> {
    /// Goes to `fallback` unless all tests hold. Returns the block after those of the sizes.
    pub(super) fn guard(&mut self, fallback: Block) -> Block {
        let (layout, symbols) = (self.layout, &self.layout.nest.symbols);
        self.hoist(fallback);
        for (index, &value) in symbols.values.iter().enumerate() {
            if layout.nest.invariants.has(value, self.body) {
                self.atoms.insert(Atom::Fixed(index), self.as_number(self.builder.freeze(self.value(value))));
            }
        }
        for size in &self.plan.sizes {
            let value = self.checked(size, fallback);
            self.leave_if(self.builder.icmp(IntPredicate::SLT, value, self.number(0)), fallback)
                .set_metadata("prof", None);
        }
        let past_sizes = self.block("sized");
        self.builder.br(past_sizes);
        self.builder.at_end(past_sizes);
        let mut forms = layout
            .tests
            .once
            .iter()
            .flatten()
            .flatten()
            .chain(layout.tests.watches.values().flatten().map(|span| &span.start));
        if self.plan.tracks_errno || forms.any(|form| form.atoms().any(|atom| atom == Atom::Errno)) {
            let stand_in = self.variable(self.context.int(32)).place;
            let errno = self.builder.call(runtime(self.function, "errno"), &[stand_in]).value();
            self.atoms.insert(Atom::Errno, self.as_number(errno));
            (self.errno, self.calls_library) = (Some(errno), true);
        }
        for test in &layout.tests.once {
            let holds = self.holds(test, |this, form| this.checked(form, fallback));
            self.leave_if(self.not(holds), fallback);
        }
        (0..symbols.derived.len()).for_each(|index| self.derive(index, &|this, form| this.evaluate(form)));
        past_sizes
    }

    fn hoist(&mut self, fallback: Block) {
        let invariants = &self.layout.nest.invariants;
        for &descriptor in &invariants.descriptors {
            self.leave_if(self.builder.icmp(IntPredicate::EQ, descriptor, descriptor.ty().zero()), fallback);
        }
        for &block in self.body.blocks.keys() {
            for inst in block.instructions().into_iter().filter(|inst| invariants.hoisted.contains(inst)) {
                let operands: Vec<Value> =
                    polly_analysis::graph::value_operands(inst).into_iter().map(|value| self.value(value)).collect();
                let copy = self.builder.clone_with(inst, &operands);
                copy.drop_ub_implying_attributes_and_metadata();
                copy.drop_poison_flags();
                self.values.insert(inst.value(), copy.value());
            }
            if let (Some(&way), Some(end)) = (invariants.assumed.get(&block), block.terminator()) {
                self.leave_if(self.not(self.builder.freeze(self.goes_to(end, way))), fallback);
            }
        }
    }

    pub(super) fn holds(&mut self, test: &Test, value: impl Fn(&mut Self, &Form) -> Value) -> Value {
        let mut any = self.context.int(1).zero();
        for forms in test {
            // A number is negative if the top bit is set.
            let mut signs = self.number(0);
            for form in forms {
                let value = value(self, form);
                signs = self.builder.binary(Opcode::Or, signs, value);
            }
            any = self.builder.binary(Opcode::Or, any, self.builder.icmp(IntPredicate::SGE, signs, self.number(0)));
        }
        any
    }

    fn derive(&mut self, index: usize, value: &dyn Fn(&mut Self, &Form) -> Value) {
        if !self.atoms.contains_key(&Atom::Derived(index)) {
            let (op, a, b) = match &self.layout.nest.symbols.derived[index] {
                Derived::Quotient(form, divisor) => (Op::FloorDiv, value(self, form), self.number(*divisor)),
                Derived::Least(a, b) => (Op::Min, value(self, a), value(self, b)),
            };
            self.atoms.insert(Atom::Derived(index), operate(&self.builder, op, a, b, false));
        }
    }

    /// The true value of `form`. If 64 bits do not hold it, the code goes to `fallback`.
    fn checked(&mut self, form: &Form, fallback: Block) -> Value {
        for atom in form.atoms() {
            if let Atom::Derived(index) = atom {
                self.derive(index, &|this, form| this.checked(form, fallback));
            }
        }
        let fits = |form: &Form| {
            let (low, high) = self.layout.nest.symbols.range(form);
            i64::try_from(low).is_ok() && i64::try_from(high).is_ok()
        };
        if fits(form) {
            return self.evaluate(form);
        }
        let mut overflows = self.context.int(1).zero();
        let mut step = |name: &str, a: Value, b: Value| {
            let both = self.intrinsic(name, &[a, b]);
            overflows = self.builder.binary(Opcode::Or, overflows, self.builder.extract_value(both, 1));
            self.builder.extract_value(both, 0)
        };
        let mut sum = self.number(0);
        for (atoms, factor) in form.terms() {
            let term: Form = [(atoms.to_vec(), factor)].into_iter().collect();
            let product = match fits(&term) {
                true => self.evaluate(&term),
                false => atoms
                    .iter()
                    .map(|&atom| self.atom(atom))
                    .chain([self.i64.const_wide_int(factor)])
                    .reduce(|a, b| step("llvm.smul.with.overflow", a, b))
                    .expect("there is a factor"),
            };
            sum = step("llvm.sadd.with.overflow", sum, product);
        }
        self.leave_if(overflows, fallback);
        sum
    }
}
