//! Values of every kind.

use std::collections::HashSet;
use std::fmt;

use inkwell::llvm_sys::core::*;

use crate::ffi::{self, Wide};
use crate::handles::{Block, DebugValue, Function, Handle, Inst, Module, Type, Value};
use crate::types::TypeKind;

/// An address as `base + constant + Σ index * scale`, in bytes.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Gep {
    /// The pointer operand.
    pub base: Value,
    /// In bytes.
    pub constant: i64,
    /// Each index is first sign-extended or truncated to the pointer's index width.
    pub terms: Vec<(Value, i64)>,
}

impl Value {
    /// Functions and globals are pointers.
    pub fn ty(self) -> Type {
        Type(unsafe { LLVMTypeOf(self.0) })
    }

    /// Empty for unnamed values, which in clang's release builds are all local ones.
    pub fn name(self) -> String {
        let mut size = 0;
        unsafe { ffi::copy_text(LLVMGetValueName2(self.0, &mut size), size) }
    }

    /// Does nothing for a value of type `void`. LLVM may change the name, or drop it.
    pub fn set_name(self, name: &str) {
        if self.ty().kind() != TypeKind::Void {
            unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
        }
    }

    /// `%5`, `@g` or `42`. Slow for unnamed values, since LLVM numbers the whole function.
    pub fn operand_text(self) -> String {
        ffi::text(|out| unsafe { ffi::prs_operand_text(self, out) })
    }

    /// The debug records that describe a variable by this value alone.
    pub fn debug_values(self) -> Vec<DebugValue> {
        ffi::list(|out| unsafe { ffi::prs_debug_records(self, false, out) })
    }

    /// `None` for arguments, blocks and constants, even constant expressions.
    pub fn as_inst(self) -> Option<Inst> {
        Inst::wrap(unsafe { LLVMIsAInstruction(self.0) })
    }

    /// Does not look through aliases.
    pub fn as_function(self) -> Option<Function> {
        Function::wrap(unsafe { LLVMIsAFunction(self.0) })
    }

    /// A scalar of at most 128 bits, sign-extended: `i1 true` is -1.
    pub fn as_const_int(self) -> Option<i128> {
        let mut wide = Wide::default();
        unsafe { ffi::prs_const_int(self, &mut wide) }.then(|| wide.into())
    }

    /// A constant `float` or `double`.
    pub fn as_const_float(self) -> Option<f64> {
        let mut number = 0.0;
        unsafe { ffi::prs_const_float(self, &mut number) }.then_some(number)
    }

    /// The size of an `alloca` that has a fixed place in its frame.
    pub fn allocated_bytes(self) -> Option<u64> {
        let mut bytes = 0;
        unsafe { ffi::prs_allocated_bytes(self, &mut bytes) }.then_some(bytes)
    }

    /// Globals are constants too.
    pub fn is_constant(self) -> bool {
        unsafe { LLVMIsConstant(self.0) != 0 }
    }

    /// Of the value as a whole, not of single lanes.
    pub fn is_undef_or_poison(self) -> bool {
        unsafe { LLVMIsUndef(self.0) != 0 }
    }

    /// Whether this is the all-zero constant of its type.
    pub fn is_null(self) -> bool {
        unsafe { LLVMIsNull(self.0) != 0 }
    }

    /// Blocks are values as the operands of branches.
    pub fn is_block(self) -> bool {
        unsafe { LLVMValueIsBasicBlock(self.0) != 0 }
    }

    /// The block that a branch's operand names.
    pub fn as_block(self) -> Option<Block> {
        self.is_block().then(|| Block(unsafe { LLVMValueAsBasicBlock(self.0) }))
    }

    /// Whether it is a function's formal argument.
    pub fn is_argument(self) -> bool {
        !unsafe { LLVMIsAArgument(self.0) }.is_null()
    }

    /// A global variable, a function or an alias.
    pub fn is_global(self) -> bool {
        !unsafe { LLVMIsAGlobalValue(self.0) }.is_null()
    }

    /// The instructions that use this value directly, each once. LLVM does not track uses of plain numbers.
    pub fn users(self) -> Vec<Inst> {
        let mut users: Vec<Inst> = ffi::list(|out| unsafe { ffi::prs_users(self, out) });
        let mut seen = HashSet::new();
        users.retain(|&user| seen.insert(user));
        users
    }

    /// Leaves this value in place, unused. Panics if the types differ.
    pub fn replace_all_uses_with(self, new: Value) {
        assert!(self.ty() == new.ty(), "cannot replace {self} by {new}");
        if self != new {
            unsafe { LLVMReplaceAllUsesWith(self.0, new.0) }
        }
    }

    /// Takes one `getelementptr` apart, whether instruction or constant.
    pub fn gep_parts(self, module: Module) -> Option<Gep> {
        let (mut constant, mut terms) = (0, Vec::new());
        let base = ffi::drain(
            |index, scale| terms.push((Value(index.cast()), scale as isize as i64)),
            |out| unsafe { ffi::prs_gep_parts(self, module, &mut constant, out) },
        );
        Some(Gep { base: Value::wrap(base)?, constant, terms })
    }

    /// Whether it is a `getelementptr` that is poison outside its object.
    pub fn is_inbounds_gep(self) -> bool {
        unsafe { ffi::prs_is_inbounds(self) }
    }

    /// The pointer that this one is an offset from. It does not look through loops or selects.
    pub fn underlying_object(self) -> Value {
        unsafe { ffi::prs_underlying_object(self) }
    }

    /// Inclusive bounds that hold unless the value is poison; all of `i128` for other than integers that fit it.
    pub fn known_signed_range(self, module: Module) -> (i128, i128) {
        let (mut min, mut max) = (Wide::default(), Wide::default());
        let known = unsafe { ffi::prs_signed_range(self, module, &mut min, &mut max) };
        if known { (min.into(), max.into()) } else { (i128::MIN, i128::MAX) }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(unsafe { ffi::take_message(LLVMPrintValueToString(self.0)) }.trim_start())
    }
}
