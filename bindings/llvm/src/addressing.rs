//! What the target says about addresses, from shim/addressing.cpp.

use crate::handles::{Addressing, Analyses, Function, Inst, Module, Type};
use crate::types::TypeKind;

unsafe extern "C" {
    fn prs_addressing(analyses: Analyses, function: Function) -> Addressing;
    fn prs_is_legal_address(target: Addressing, access: Inst, offset: i64, scale: i64) -> bool;
    fn prs_is_legal_add_immediate(target: Addressing, value: i64) -> bool;
    fn prs_multiply_size(target: Addressing, ty: Type) -> i64;
    fn prs_scalar_registers(target: Addressing) -> u32;
    fn prs_index_type(module: Module, pointer: Type) -> Type;
    fn prs_erase_if_dead(inst: Inst);
}

impl Analyses {
    /// For the processor and features that the function's attributes name.
    pub fn addressing(self, function: Function) -> Addressing {
        unsafe { prs_addressing(self, function) }
    }
}

impl Addressing {
    /// Whether a load or store can take `register + offset + scale * register`. Scale 0 means no second register.
    pub fn is_legal(self, access: Inst, offset: i64, scale: i64) -> bool {
        access.pointer_operand().is_some() && unsafe { prs_is_legal_address(self, access, offset, scale) }
    }

    /// Whether one addition can take this constant, with no register for it.
    pub fn is_legal_add_immediate(self, value: i64) -> bool {
        unsafe { prs_is_legal_add_immediate(self, value) }
    }

    /// The instructions that an integer multiplication takes, if the target knows.
    pub fn multiply_size(self, ty: Type) -> Option<u32> {
        matches!(ty.kind(), TypeKind::Int(_)).then(|| unsafe { prs_multiply_size(self, ty) }.try_into().ok())?
    }

    /// How many general registers the target reports.
    pub fn scalar_registers(self) -> u32 {
        unsafe { prs_scalar_registers(self) }
    }
}

impl Module {
    /// The integer type in which offsets from a pointer of this type are computed.
    pub fn index_type(self, pointer: Type) -> Option<Type> {
        matches!(pointer.kind(), TypeKind::Pointer { .. }).then(|| unsafe { prs_index_type(self, pointer) })
    }
}

impl Inst {
    /// Deletes an instruction that has no use and no effect, and keeps what debug info it can.
    pub fn erase_if_dead(self) {
        unsafe { prs_erase_if_dead(self) }
    }
}
