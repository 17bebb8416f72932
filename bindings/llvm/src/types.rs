//! Types, and the constants made from them.

use std::fmt;

use inkwell::llvm_sys::{LLVMTypeKind::*, core::*};

use crate::ffi;
use crate::handles::{Context, Type, Value};

/// The distinctions between types that a loop optimizer needs.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum TypeKind {
    /// With its width in bits.
    Int(u32),
    /// The width does not identify the format: `half` and `bfloat` share one.
    Float(u32),
    /// An opaque pointer.
    Pointer {
        /// 0 for ordinary memory.
        address_space: u32,
    },
    /// A vector of fixed length.
    Vector {
        /// The number of elements.
        lanes: u32,
    },
    /// The type of what has no result.
    Void,
    /// Aggregates, scalable vectors, tokens, labels and the rest.
    Other,
}

impl Type {
    /// A vector is a `Vector` whatever its elements are.
    pub fn kind(self) -> TypeKind {
        unsafe {
            match ffi::prs_type_kind(self) {
                LLVMIntegerTypeKind => TypeKind::Int(LLVMGetIntTypeWidth(self.0)),
                LLVMHalfTypeKind | LLVMBFloatTypeKind => TypeKind::Float(16),
                LLVMFloatTypeKind => TypeKind::Float(32),
                LLVMDoubleTypeKind => TypeKind::Float(64),
                LLVMX86_FP80TypeKind => TypeKind::Float(80),
                LLVMFP128TypeKind | LLVMPPC_FP128TypeKind => TypeKind::Float(128),
                LLVMPointerTypeKind => TypeKind::Pointer { address_space: LLVMGetPointerAddressSpace(self.0) },
                LLVMVectorTypeKind => TypeKind::Vector { lanes: LLVMGetVectorSize(self.0) },
                LLVMVoidTypeKind => TypeKind::Void,
                _ => TypeKind::Other,
            }
        }
    }

    /// The one in which it is uniqued.
    pub fn context(self) -> Context {
        Context(unsafe { LLVMGetTypeContext(self.0) })
    }

    /// The element of a vector or array. Any other type is its own element.
    pub fn element(self) -> Type {
        match unsafe { ffi::prs_type_kind(self) } {
            LLVMVectorTypeKind | LLVMScalableVectorTypeKind | LLVMArrayTypeKind => {
                Type(unsafe { LLVMGetElementType(self.0) })
            }
            _ => self,
        }
    }

    /// A vector of fixed length with elements of this type.
    pub fn vector(self, lanes: u32) -> Type {
        Type(unsafe { LLVMVectorType(self.0, lanes) })
    }

    /// `length` counts elements of this type.
    pub fn array(self, length: u64) -> Type {
        unsafe { ffi::prs_array_type(self, length) }
    }

    /// The type of functions that return `self`.
    pub fn function(self, parameters: &[Type]) -> Type {
        Type(unsafe { LLVMFunctionType(self.0, ffi::array(parameters), parameters.len() as u32, 0) })
    }

    /// `value`, truncated or sign-extended to this integer type, or in every lane of this vector type.
    pub fn const_int(self, value: i64) -> Value {
        self.const_wide_int(value.into())
    }

    /// Like [`Type::const_int`], for values beyond 64 bits.
    pub fn const_wide_int(self, value: i128) -> Value {
        match self.kind() {
            TypeKind::Int(bits) => {
                let words: Vec<u64> = (0..bits.div_ceil(64)).map(|i| (value >> (64 * i).min(127)) as u64).collect();
                Value(unsafe { LLVMConstIntOfArbitraryPrecision(self.0, words.len() as u32, words.as_ptr()) })
            }
            TypeKind::Vector { lanes } => {
                let elements = vec![self.element().const_wide_int(value); lanes as usize];
                Value(unsafe { LLVMConstVector(ffi::array(&elements), lanes) })
            }
            _ => panic!("{self} is not an integer type"),
        }
    }

    /// The constant whose bits are all clear: a null pointer, or positive zero.
    pub fn zero(self) -> Value {
        Value(unsafe { LLVMConstNull(self.0) })
    }

    /// A placeholder for what is never used, such as a lane that is yet to be filled.
    pub fn poison(self) -> Value {
        Value(unsafe { LLVMGetPoison(self.0) })
    }

    pub(crate) fn is_function(self) -> bool {
        unsafe { ffi::prs_type_kind(self) == LLVMFunctionTypeKind }
    }

    /// LLVM aborts when asked for the size of any other type.
    pub(crate) fn has_fixed_size(self) -> bool {
        unsafe {
            match ffi::prs_type_kind(self) {
                LLVMScalableVectorTypeKind | LLVMTargetExtTypeKind => false,
                LLVMArrayTypeKind => self.element().has_fixed_size(),
                LLVMStructTypeKind if LLVMTypeIsSized(self.0) != 0 => (0..LLVMCountStructElementTypes(self.0))
                    .all(|index| Type(LLVMStructGetTypeAtIndex(self.0, index)).has_fixed_size()),
                _ => LLVMTypeIsSized(self.0) != 0,
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&unsafe { ffi::take_message(LLVMPrintTypeToString(self.0)) })
    }
}
