//! A load or store, as a base pointer and a polynomial offset.

use super::forms::{Atom, Form, has_data, is_fixed, split};
use polly_llvm::{Inst, Opcode, Value};

/// One load or store.
#[derive(Clone, Debug)]
pub struct Access {
    /// The instruction.
    pub inst: Inst,
    /// The pointer that it is an offset from.
    pub base: Value,
    /// The same as a form.
    pub origin: Form,
    /// In bytes.
    pub offset: Form,
    /// How many it reads or writes.
    pub bytes: i64,
    /// It runs for every value of every counter around it.
    pub is_certain: bool,
}

impl Access {
    /// Whether it is a store.
    pub fn is_write(&self) -> bool {
        self.inst.opcode() == Opcode::Store
    }

    /// The value that is loaded or stored.
    pub fn value(&self) -> Value {
        if self.is_write() { self.inst.operand(0) } else { self.inst.value() }
    }

    /// The bytes from one iteration of a loop to the next, if the guard can tell.
    pub fn stride(&self, cycle: usize) -> Option<Form> {
        let (stride, _) = split(&self.offset, Atom::Counter(cycle))?;
        Some(stride).filter(|stride| is_fixed(stride) && is_fixed(&self.origin) && !has_data(&self.offset))
    }

    /// Whether both mean the same cell, given the same values of the counters.
    pub fn is_at(&self, other: &Access) -> bool {
        (self.base, &self.offset, self.bytes) == (other.base, &other.offset, other.bytes)
    }
}
