//! The source's operations, on scalars and on vectors.
//!
//! An idle lane must raise no floating-point exception. Arithmetic gets a quiet NaN there, which it hands on, so a
//! chain of operations needs one blend. What would reject a NaN gets zeros.

use super::emitter::{Emitter, is_vector};
use crate::fusion;
use polly_analysis::fusion::is_open;
use polly_analysis::lanes::{Width, is_square_root, width};
use polly_analysis::model::{KEPT_METADATA, may_raise, rejects_nan};
use polly_llvm::{Inst, IntPredicate, Opcode, TypeKind, Value};

fn is_float(value: Value) -> bool {
    matches!(value.ty().element().kind(), TypeKind::Float(_))
}

impl Emitter<'_> {
    pub(super) fn instruction(&mut self, inst: Inst) {
        let operands =
            |this: &Self| this.layout.inputs(inst).into_iter().map(|value| this.value(value)).collect::<Vec<_>>();
        if inst.opcode() == Opcode::Select {
            self.alternatives(inst);
        }
        let value = match self.layout.nest.accesses.get(&inst) {
            Some(access) if access.is_write() => return self.store(access),
            Some(access) => self.load(access),
            None if inst.opcode() == Opcode::Phi && inst.block() == self.body.cycles[0].header => return,
            None if inst.opcode() == Opcode::Phi => self.phi(inst),
            None if self.body.sets_errno(inst) && is_square_root(inst) => self.square_root(inst, operands(self)[0]),
            None if !self.layout.spread.varies(inst.value()) => self.scalar(inst, &operands(self)),
            None if width(inst) == Width::Calls => self.call_each(inst, &operands(self)),
            None if self.layout.wrapped_counter(inst).is_some() => self.wrapped_counter(inst),
            None => self.widened(inst, operands(self)),
        };
        let value = if self.layout.spread.varies(inst.value()) { self.spread(value) } else { value };
        self.values.insert(inst.value(), value);
    }

    /// Emits what has waited for `select`, each side only for the lanes that choose it.
    fn alternatives(&mut self, select: Inst) {
        for side in [1, 2] {
            let is_own = |inst: &Inst| self.needed.contains(inst) && self.layout.chooser(*inst) == Some((select, side));
            let own: Vec<Inst> = self.body.instructions_of(select.block()).into_iter().filter(is_own).collect();
            if !own.is_empty() {
                let condition = self.vector(select.operand(0));
                let mask = self.live_where(if side == 1 { condition } else { self.not(condition) });
                self.with_mask(Some(mask), |this| own.into_iter().for_each(|inst| this.instruction(inst)));
            }
        }
    }

    /// The multiply-add or product that `inst` is, so that no later pass can change how it rounds.
    fn settled(&self, inst: Inst, operands: &[Value]) -> Option<Value> {
        match (self.body.mul_adds.get(&inst), operands) {
            (Some(&(form, _)), &[a, b, c]) => Some(fusion::build(&self.builder, inst, form, [a, b, c])),
            (None, &[a, b]) if self.body.exposed_products.contains(&inst) => {
                Some(fusion::product(&self.builder, inst, [a, b]))
            }
            _ => None,
        }
    }

    pub(super) fn scalar(&self, inst: Inst, operands: &[Value]) -> Value {
        self.settled(inst, operands).unwrap_or_else(|| {
            let copy = self.builder.clone_with(inst, operands);
            let dropped = copy.metadata_kinds().into_iter().filter(|kind| !KEPT_METADATA.contains(&kind.as_str()));
            dropped.for_each(|kind| copy.set_metadata(&kind, None));
            if is_open(inst) {
                copy.forbid_contraction();
            }
            copy.value()
        })
    }

    /// `vector` with all bits of its idle lanes set or clear, hidden so that LLVM does not undo it.
    fn filled(&self, vector: Value, bits: i64) -> Value {
        let size = 8 * self.function.module().store_size(vector.ty().element()) as u32;
        let filler =
            self.builder.cast(Opcode::BitCast, self.context.int(size).vector(self.lanes).const_int(bits), vector.ty());
        self.intrinsic("llvm.arithmetic.fence", &[self.blend(vector, filler)])
    }

    /// Makes the idle lanes of `operands` harmless to `inst`. Returns whether its result is NaN in them.
    pub(super) fn calm(&self, inst: Inst, operands: &mut [Value]) -> bool {
        let Some(mask) = self.mask.filter(|_| !inst.allows_reassoc()) else { return false };
        let is_open = |value: &Value| is_vector(*value) && is_float(*value);
        if rejects_nan(inst) {
            let sources = self.layout.inputs(inst).into_iter().map(|source| self.layout.has_met(inst, source));
            let fresh = operands.iter_mut().zip(sources).filter(|(value, has_met)| is_open(value) && !has_met);
            fresh.for_each(|(value, _)| *value = self.filled(*value, 0));
            return false;
        }
        // The product of a multiply-add may be an instruction of its own.
        let factors = operands.len().min(2);
        let is_quiet = operands[..factors].iter().any(|&value| self.quiet.contains(&(value, mask)));
        if may_raise(inst) && !is_quiet {
            let at = operands[..factors].iter().position(is_open).unwrap_or(0);
            operands[at] = self.filled(self.spread(operands[at]), -1);
        }
        may_raise(inst) || (is_quiet && matches!(inst.opcode(), Opcode::FNeg | Opcode::FPExt))
    }

    /// Idle lanes may overflow, so integers wrap.
    fn widened(&mut self, inst: Inst, mut operands: Vec<Value>) -> Value {
        use Opcode::*;
        if inst.opcode() == GetElementPtr {
            return self.addresses(inst);
        }
        let is_quiet = self.calm(inst, &mut operands);
        let (builder, ty, name) = (&self.builder, inst.ty().vector(self.lanes), inst.intrinsic_name());
        let has_flag = matches!(name.as_deref(), Some("llvm.abs" | "llvm.ctlz" | "llvm.cttz"));
        let vectors: Vec<Value> = operands.iter().map(|&operand| self.spread(operand)).collect();
        let value = match (inst.opcode(), name, inst.int_predicate(), inst.float_predicate()) {
            _ if let Some(value) = self.settled(inst, &vectors) => return self.noted(value, is_quiet),
            (_, Some(name), ..) if has_flag => self.intrinsic(&name, &[vectors[0], self.context.int(1).zero()]),
            (_, Some(name), ..) if width(inst) == Width::Library => self.in_registers(inst, &name, &vectors),
            (_, Some(name), ..) => self.intrinsic(&name, &vectors),
            (_, _, Some(predicate), _) => builder.icmp(predicate, vectors[0], vectors[1]),
            (_, _, _, Some(predicate)) => builder.fcmp(predicate, vectors[0], vectors[1]),
            (Select, ..) => builder.select(operands[0], vectors[1], vectors[2]),
            (FNeg, ..) => builder.fneg(vectors[0]),
            (Freeze, ..) => builder.freeze(vectors[0]),
            (SDiv | UDiv | SRem | URem, ..) if !inst.is_speculatable() => {
                builder.binary(inst.opcode(), vectors[0], self.blend(vectors[1], ty.const_int(1)))
            }
            (opcode, ..) if vectors.len() == 1 => builder.cast(opcode, vectors[0], ty),
            (opcode, ..) => builder.binary(opcode, vectors[0], vectors[1]),
        };
        if let Some(copy) = value.as_inst().filter(|copy| copy.opcode() == inst.opcode() && !vectors.contains(&value)) {
            copy.copy_flags_from(inst);
            copy.drop_poison_flags();
            if is_open(inst) {
                copy.forbid_contraction();
            }
        }
        self.noted(value, is_quiet)
    }

    pub(super) fn noted(&mut self, value: Value, is_quiet: bool) -> Value {
        self.quiet.extend(self.mask.filter(|_| is_quiet).map(|mask| (value, mask)));
        value
    }

    fn addresses(&self, inst: Inst) -> Value {
        let parts = inst.value().gep_parts(self.function.module()).expect("lanes have no scalable types");
        let term = |&(index, scale): &(Value, i64)| {
            self.times(self.as_number(self.vector(index)), self.spread(self.number(scale)))
        };
        let offset = parts
            .terms
            .iter()
            .map(term)
            .fold(self.spread(self.number(parts.constant)), |sum, term| self.add(sum, term));
        self.builder.byte_offset(self.vector(parts.base), offset)
    }

    /// A math function on one register at a time, as a vector library has it.
    fn in_registers(&self, inst: Inst, name: &str, vectors: &[Value]) -> Value {
        let step = (self.plan.shape.register / self.function.module().store_size(inst.ty()) as u32).min(self.lanes);
        let part = |first: u32| {
            let arguments: Vec<Value> = vectors.iter().map(|&vector| self.part(vector, first, step)).collect();
            let result = self.intrinsic(name, &arguments);
            result.as_inst().expect("a call is not folded").copy_flags_from(inst);
            result
        };
        self.concatenated((0..self.lanes).step_by(step as usize).map(part).collect())
    }

    pub(super) fn part(&self, vector: Value, first: u32, count: u32) -> Value {
        self.builder.shuffle(vector, vector.ty().poison(), &(first..first + count).collect::<Vec<_>>())
    }

    /// The number of `parts` is a power of two.
    pub(super) fn concatenated(&self, parts: Vec<Value>) -> Value {
        let (&[first, _, ..], TypeKind::Vector { lanes }) = (&parts[..], parts[0].ty().kind()) else { return parts[0] };
        debug_assert!(parts.iter().all(|part| part.ty() == first.ty()));
        let both: Vec<u32> = (0..2 * lanes).collect();
        self.concatenated(parts.chunks(2).map(|pair| self.builder.shuffle(pair[0], pair[1], &both)).collect())
    }

    /// `(i + k) % n`, which counts up too unless the group is at the edge.
    fn wrapped_counter(&mut self, inst: Inst) -> Value {
        let (builder, ty) = (&self.builder, inst.ty());
        let (dividends, divisor) = (self.value(inst.operand(0)), self.value(inst.operand(1)));
        let [first, last] = [0, self.lanes - 1].map(|lane| builder.extract_element(dividends, self.number(lane)));
        let start = builder.binary(inst.opcode(), first, divisor);
        let room = builder.binary(Opcode::Sub, divisor, start);
        let is_natural = builder.icmp(
            IntPredicate::SGE,
            builder.binary(Opcode::Or, builder.binary(Opcode::Or, first, last), divisor),
            ty.zero(),
        );
        let fits = builder.binary(
            Opcode::And,
            is_natural,
            builder.icmp(IntPredicate::SGE, room, ty.const_int(self.lanes.into())),
        );
        let inside = |this: &mut Self| this.add(this.spread(start), this.lane_numbers(ty));
        self.mostly(fits, dividends.ty(), inside, |this| this.call_each(inst, &[dividends, divisor]))
    }
}
