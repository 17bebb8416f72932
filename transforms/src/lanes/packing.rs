//! Accesses at a cursor, which only the lanes that pass a test advance.
//!
//! ```text
//! for (i) if (a[i] > 0) out[c++] = a[i];     =>     for (i by 8) { compress(out + c, a[i..], m); c += count(m); }
//! ```
//!
//! Without an instruction for it the lanes go one by one, with no branch to mispredict: idle ones use a spare cell.

use super::emitter::{Emitter, Key};
use polly_analysis::lanes::Access;
use polly_llvm::{Inst, Opcode, Value};

impl Emitter<'_> {
    fn live_count(&self) -> Value {
        self.intrinsic("llvm.ctpop", &[self.bits(self.flags(self.live()))])
    }

    /// Moves on the cursors of which `inst` is the step.
    pub(super) fn advance(&mut self, inst: Inst) {
        for (&phi, _) in self.layout.nest.cursors.iter().filter(|(_, cursor)| cursor.step == inst) {
            let count = self.builder.int_cast(self.live_count(), phi.ty(), false);
            self.set(Key::Phi(phi), self.add(self.value(phi.value()), count));
        }
    }

    /// Whether AVX-512 moves all lanes at once. LLVM cannot split its instruction where 512 bits are not legal.
    fn has_packing(&self, access: &Access) -> bool {
        self.plan.mask_bits == 1 && access.bytes >= 4 && [16, 32].contains(&(access.bytes * i64::from(self.lanes)))
    }

    /// The cell of each lane.
    fn packed_cells(&mut self, access: &Access) -> Vec<Value> {
        let spare = self.builder.entry_alloca(access.value().ty());
        let bits = self.builder.int_cast(self.bits(self.flags(self.live())), self.i64, false);
        let cell = |next: &mut Value, lane: u32| {
            let bit = self.builder.binary(
                Opcode::And,
                self.builder.binary(Opcode::LShr, bits, self.number(lane)),
                self.number(1),
            );
            let own = self.builder.select(self.builder.int_cast(bit, self.context.int(1), false), *next, spare.value());
            *next = self.builder.byte_offset(*next, self.times(bit, self.number(access.bytes)));
            Some(own)
        };
        (0..self.lanes).scan(self.start(access), cell).collect()
    }

    pub(super) fn pack(&mut self, access: &Access, value: Value) {
        let (start, flags) = (self.start(access), self.flags(self.live()));
        if self.has_packing(access) && access.value().ty() != self.context.ptr() {
            // Compressing straight into memory is microcoded on some processors.
            let packed = self.intrinsic("llvm.x86.avx512.mask.compress", &[value, value.ty().zero(), flags]);
            let count = self.builder.int_cast(self.live_count(), self.i64, false);
            let first = self.not(self.builder.binary(Opcode::Shl, self.number(-1), count));
            let first = self.builder.int_cast(first, self.context.int(self.lanes), false);
            self.builder.masked_store(packed, start, 1, self.builder.cast(Opcode::BitCast, first, flags.ty()));
            return;
        }
        let singly = |this: &mut Self| {
            for (cell, lane) in this.packed_cells(access).into_iter().zip(0..) {
                this.builder.store(this.builder.extract_element(value, this.number(lane)), cell, 1);
            }
        };
        self.either(self.all(flags), |this| _ = this.builder.store(value, start, 1), singly);
    }

    pub(super) fn unpack(&mut self, access: &Access) -> Value {
        let (start, flags, ty) = (self.start(access), self.flags(self.live()), access.inst.ty().vector(self.lanes));
        if self.has_packing(access) {
            let expand = self.function.module().intrinsic("llvm.masked.expandload", &[ty]);
            return self.builder.call(expand, &[start, flags, ty.zero()]).value();
        }
        let singly = |this: &mut Self| {
            let cells = this.packed_cells(access);
            this.assemble(
                &cells.into_iter().map(|cell| this.builder.load(access.inst.ty(), cell, 1).value()).collect::<Vec<_>>(),
            )
        };
        self.mostly(self.all(flags), ty, |this| this.builder.load(ty, start, 1).value(), singly)
    }
}
