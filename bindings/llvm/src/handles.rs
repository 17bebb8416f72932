//! The handles to LLVM's objects, whose methods mention one another. Each one's methods have a file of their own.

use std::ffi::c_void;

use inkwell::llvm_sys::prelude::*;

/// An object that the C API has no type for, or a result that may be null.
pub type Ptr = *mut c_void;

pub trait Handle: Copy {
    fn wrap<T>(raw: *mut T) -> Option<Self>;
}

/// Defines a handle around a non-null pointer.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident($raw:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(transparent)]
        pub struct $name(pub(crate) $raw);

        impl Handle for $name {
            fn wrap<T>(raw: *mut T) -> Option<Self> {
                (!raw.is_null()).then_some(Self(raw.cast()))
            }
        }
    };
}

handle! {
    /// The owner of types, constants and metadata.
    Context(LLVMContextRef)
}

handle! {
    /// A translation unit.
    Module(LLVMModuleRef)
}

handle! {
    /// A definition or declaration.
    Function(LLVMValueRef)
}

handle! {
    /// A basic block in a function.
    Block(LLVMBasicBlockRef)
}

handle! {
    /// An instruction in a block.
    Inst(LLVMValueRef)
}

handle! {
    /// An instruction's result, an argument, a constant or a global.
    Value(LLVMValueRef)
}

handle! {
    /// A type. Equal types have equal handles.
    Type(LLVMTypeRef)
}

handle! {
    /// A node, a string or a wrapped value.
    Metadata(LLVMMetadataRef)
}

handle! {
    /// A source position with its scope.
    Location(LLVMMetadataRef)
}

handle! {
    /// A debug record that gives a variable its value. It dies with its block.
    DebugValue(Ptr)
}

handle! {
    /// A type of the source, from debug info.
    SourceType(LLVMMetadataRef)
}

handle! {
    /// The loop forest of a function.
    LoopInfo(Ptr)
}

handle! {
    /// A natural loop.
    Loop(Ptr)
}

handle! {
    /// The dominator tree of a function.
    Dominators(Ptr)
}

handle! {
    /// The function analysis manager. Results are cached: after editing a function, invalidate it.
    Analyses(Ptr)
}

handle! {
    /// The addressing modes and costs of one function's target. It survives changes to the function's body.
    Addressing(Ptr)
}

handle! {
    /// The host's pass builder, valid during registration.
    ///
    /// A pass body returns whether it changed its function, and must not panic. It may add functions, and change
    /// the attributes of its function and then of that function's callers.
    PassBuilder(Ptr)
}
