//! The sets of lanes that run a block.
//!
//! Without registers for masks, a mask is a vector of integers that are 0 or -1, so that it crosses the back edge of a
//! loop in the form that a blend takes.

use super::emitter::Emitter;
use polly_llvm::{IntPredicate, Opcode, Type, Value};

impl Emitter<'_> {
    pub(super) fn mask_type(&self) -> Type {
        self.context.int(self.plan.mask_bits).vector(self.lanes)
    }

    pub(super) fn live(&self) -> Value {
        self.mask.unwrap_or_else(|| self.mask_type().const_int(-1))
    }

    /// The live lanes in which `condition` holds. It may be poison in the others.
    pub(super) fn live_where(&self, condition: Value) -> Value {
        let widened = |condition| self.builder.cast(Opcode::SExt, condition, self.mask_type());
        match self.mask {
            Some(mask) => self.builder.binary(Opcode::And, mask, widened(self.builder.freeze(condition))),
            None => widened(condition),
        }
    }

    /// As a vector of `i1`.
    pub(super) fn flags(&self, mask: Value) -> Value {
        if self.plan.mask_bits == 1 { mask } else { self.builder.icmp(IntPredicate::SLT, mask, mask.ty().zero()) }
    }

    /// As an integer with one bit for each lane.
    pub(super) fn bits(&self, flags: Value) -> Value {
        self.builder.cast(Opcode::BitCast, flags, self.context.int(self.lanes))
    }

    pub(super) fn any(&self, mask: Value) -> Value {
        self.builder.icmp(IntPredicate::NE, self.bits(self.flags(mask)), self.context.int(self.lanes).zero())
    }

    pub(super) fn all(&self, flags: Value) -> Value {
        self.builder.icmp(IntPredicate::EQ, self.bits(flags), self.context.int(self.lanes).const_int(-1))
    }

    /// `new` in the live lanes, and `old` in the others.
    pub(super) fn blend(&self, new: Value, old: Value) -> Value {
        self.mask.map_or(new, |mask| self.builder.select(self.flags(mask), new, old))
    }

    /// `vector` with the value of the first live lane in all idle ones. There must be such a lane.
    pub(super) fn repeat_live(&self, vector: Value) -> Value {
        let Some(mask) = self.mask else { return vector };
        let first = self.intrinsic("llvm.cttz", &[self.bits(self.flags(mask)), self.context.int(1).const_int(-1)]);
        let first = self.builder.int_cast(first, self.i64, false);
        self.blend(vector, self.spread(self.builder.extract_element(vector, first)))
    }

    pub(super) fn with_mask(&mut self, mask: Option<Value>, work: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.mask, mask);
        work(self);
        self.mask = outer;
    }
}
