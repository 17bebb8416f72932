//! Operations that run lane by lane between vector code, and `errno`.
//!
//! The source leaves in `errno` the code of its last failure. Where lanes would change which one is last, each lane
//! has an `errno` of its own during the group.

use super::emitter::{Emitter, Key, Slot, is_vector};
use polly_llvm::{FloatPredicate, Inst, IntPredicate, Opcode, Type, Value};

impl Emitter<'_> {
    /// A vector of `i1` has no address for each lane.
    pub(super) fn storable(&self, value: Value) -> Value {
        let is_flags = value.ty() == self.context.int(1).vector(self.lanes);
        if is_flags { self.builder.cast(Opcode::ZExt, value, self.context.int(8).vector(self.lanes)) } else { value }
    }

    fn cell(&self, slot: Slot, lane: Value) -> (Value, u32) {
        let bytes = self.function.module().store_size(slot.ty.element()) as u32;
        (self.builder.byte_offset_inbounds(slot.place, self.times(lane, self.number(bytes))), bytes)
    }

    /// One lane of the vector in `slot`, as a `ty`. A scalar stands for all lanes.
    pub(super) fn read_lane(&self, slot: Slot, lane: Value, ty: Type) -> Value {
        if slot.ty == ty {
            return self.read(slot);
        }
        let (place, bytes) = self.cell(slot, lane);
        let value = self.builder.load(slot.ty.element(), place, bytes).value();
        if value.ty() == ty { value } else { self.builder.int_cast(value, ty, false) }
    }

    fn write_lane(&self, slot: Slot, lane: Value, value: Value) {
        let ((place, bytes), ty) = (self.cell(slot, lane), slot.ty.element());
        self.builder.store(
            if value.ty() == ty { value } else { self.builder.int_cast(value, ty, false) },
            place,
            bytes,
        );
    }

    pub(super) fn spilled(&mut self, value: Value) -> Slot {
        let value = self.storable(value);
        let slot = self.variable(value.ty());
        self.write(slot, value);
        slot
    }

    /// Emits `work` for each live lane in turn. There must be one.
    fn each_lane(&mut self, work: impl FnOnce(&mut Self, Value)) {
        let Some(mask) = self.mask else { return self.count(self.number(self.lanes), 1, &["unroll.disable"], work) };
        let all = self.builder.int_cast(self.bits(self.flags(mask)), self.i64, false);
        let left = self.spilled(all);
        self.count(self.intrinsic("llvm.ctpop", &[all]), 1, &["unroll.disable"], |this, _| {
            let bits = this.read(left);
            this.write(left, this.builder.binary(Opcode::And, bits, this.add(bits, this.number(-1))));
            work(this, this.intrinsic("llvm.cttz", &[bits, this.context.int(1).const_int(-1)]));
        });
    }

    /// `inst` for each live lane.
    pub(super) fn call_each(&mut self, inst: Inst, operands: &[Value]) -> Value {
        let spill = |&operand: &Value| is_vector(operand).then(|| self.spilled(operand));
        let slots: Vec<Option<Slot>> = operands.iter().map(spill).collect();
        let ty = inst.ty().vector(self.lanes);
        let results = self.spilled(ty.zero());
        let errno = self.errno.filter(|_| self.plan.tracks_errno && self.body.sets_errno(inst));
        self.each_lane(|this, lane| {
            let argument = |(&operand, slot): (&Value, &Option<Slot>)| {
                slot.map_or(operand, |slot| this.read_lane(slot, lane, operand.ty().element()))
            };
            let arguments: Vec<Value> = operands.iter().zip(&slots).map(argument).collect();
            let int = this.context.int(32);
            if let Some(errno) = errno {
                this.builder.store(this.read_lane(this.slots[&Key::Errors], lane, int), errno, 4).set_volatile();
            }
            this.write_lane(results, lane, this.scalar(inst, &arguments));
            if let Some(errno) = errno {
                let code = this.builder.load(int, errno, 4);
                code.set_volatile();
                this.write_lane(this.slots[&Key::Errors], lane, code.value());
            }
        });
        let value = self.read(results);
        if value.ty() == ty { value } else { self.builder.int_cast(value, ty, false) }
    }

    fn nan_if_negative(&self, value: Value) -> Value {
        let size = 8 * self.function.module().store_size(value.ty().element()) as u32;
        let ty = if is_vector(value) { self.context.int(size).vector(self.lanes) } else { self.context.int(size) };
        let bits = self.builder.cast(Opcode::BitCast, value, ty);
        let is_negative = self.builder.icmp(IntPredicate::UGT, bits, ty.const_wide_int(1 << (size - 1)));
        let bits = self.builder.select(is_negative, ty.const_int(-1), bits);
        self.intrinsic("llvm.arithmetic.fence", &[self.builder.cast(Opcode::BitCast, bits, value.ty())])
    }

    /// The instruction, and the call only where that gives NaN.
    pub(super) fn square_root(&mut self, call: Inst, operand: Value) -> Value {
        let mut operands = [operand];
        let is_quiet = is_vector(operand) && self.calm(call, &mut operands);
        // LLVM may hoist the instruction out of its branch, as it could not the call.
        if !is_quiet && !self.layout.nest.invariants.certain.contains(&call.block()) {
            operands[0] = self.nan_if_negative(operands[0]);
        }
        let root = self.intrinsic("llvm.sqrt", &operands);
        // Unhidden, this would become a comparison of the operand with 0, which rejects a NaN.
        let hidden = self.intrinsic("llvm.arithmetic.fence", &[root]);
        let fails = self.live_where(self.spread(self.builder.fcmp(FloatPredicate::UNO, hidden, hidden)));
        let report = |this: &mut Self| this.with_mask(Some(fails), |this| _ = this.call_each(call, &[operand]));
        self.when(self.any(fails), report).set_branch_weights(&[1, 1000]);
        self.noted(root, is_quiet)
    }

    /// At the start of a group. Returns what `errno` holds.
    pub(super) fn open_errors(&mut self) -> Option<Value> {
        let errno = self.errno.filter(|_| self.plan.tracks_errno)?;
        self.set(Key::Errors, self.context.int(32).vector(self.lanes).zero());
        let before = self.builder.load(self.context.int(32), errno, 4);
        before.set_volatile();
        Some(before.value())
    }

    pub(super) fn restore_errno(&self, code: Value) {
        self.builder.store(code, self.errno.expect("the guard has asked for it"), 4).set_volatile();
    }

    /// At the end of a group: the last lane that has failed decides.
    pub(super) fn close_errors(&mut self, before: Value) {
        let codes = self.get(Key::Errors);
        let failed = self.builder.int_cast(
            self.bits(self.builder.icmp(IntPredicate::NE, codes, codes.ty().zero())),
            self.i64,
            false,
        );
        let last = |this: &mut Self| {
            let above = this.intrinsic("llvm.ctlz", &[failed, this.context.int(1).const_int(-1)]);
            this.read_lane(
                this.slots[&Key::Errors],
                this.builder.binary(Opcode::Sub, this.number(63), above),
                before.ty(),
            )
        };
        let code =
            self.mostly(self.builder.icmp(IntPredicate::EQ, failed, self.number(0)), before.ty(), |_| before, last);
        self.restore_errno(code);
    }
}
