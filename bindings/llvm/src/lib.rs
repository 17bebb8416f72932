//! LLVM for polly-rs: inkwell's raw bindings, plus a C++ shim for what the C API lacks.
//!
//! Handles are `Copy` and carry no lifetime, since a pass edits the graph that it walks. Like LLVM's own pointers,
//! a handle must not be used once its object is erased, and [`Loop`], [`LoopInfo`] and [`Dominators`] die when
//! their function's analyses are invalidated. A query on the wrong kind of object answers `None`, `false` or empty.
//! Handles have no order, so that addresses cannot influence output.

/// Defines a handle around a non-null pointer.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident($raw:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(transparent)]
        pub struct $name(pub(crate) $raw);

        impl $crate::ffi::Handle for $name {
            fn wrap<T>(raw: *mut T) -> Option<Self> {
                (!raw.is_null()).then_some(Self(raw.cast()))
            }
        }
    };
}

mod addressing;
mod analyses;
mod block;
mod builder;
mod cached;
mod ffi;
mod function;
mod host;
mod inst;
mod loop_utilities;
mod loops;
mod metadata;
mod module;
mod remark;
mod scratch;
mod types;
mod value;

pub use addressing::Addressing;
pub use analyses::{AliasTags, Analyses, TargetFacts};
pub use block::Block;
pub use builder::Builder;
pub use cached::FunctionAnalysis;
pub use function::Function;
pub use host::{
    HostStorage, Level, PassBuilder, PluginInfo, Position, check_host, evict_option, exit_with_error, print_to_errs,
    print_to_stdout, register_option,
};
pub use inkwell::values::InstructionOpcode as Opcode;
pub use inkwell::{FloatPredicate, IntPredicate};
pub use inst::Inst;
pub use loop_utilities::{LoopFacts, Note, Unrolled};
pub use loops::{Dominators, Loop, LoopInfo};
pub use metadata::{DebugValue, Location, Metadata};
pub use module::{Context, Module, OwnedModule};
pub use remark::{Remark, RemarkKind};
pub use scratch::{Copied, Scratch};
pub use types::{Type, TypeKind};
pub use value::{Gep, Value};
