//! LLVM for polly-rs: inkwell's raw bindings, plus a C++ shim for what the C API lacks.
//!
//! Handles are `Copy` and carry no lifetime, since a pass edits the graph that it walks. Like LLVM's own pointers,
//! a handle must not be used once its object is erased, and [`Loop`], [`LoopInfo`] and [`Dominators`] die when
//! their function's analyses are invalidated. A query on the wrong kind of object answers `None`, `false` or empty.
//! Handles have no order, so that addresses cannot influence output.

#![warn(missing_docs)]

// Nothing else names the crate that defines the functions of `ffi`.
#[cfg(feature = "testing")]
use polly_llvm_shim as _;

mod addressing;
mod analyses;
mod block;
mod builder;
mod cached;
mod ffi;
mod function;
mod handles;
mod host;
mod inst;
mod loop_utilities;
mod loops;
mod metadata;
mod mirrors;
mod module;
mod origin;
mod remark;
mod repairs;
mod scratch;
mod types;
mod value;
mod variables;

pub use analyses::TargetFacts;
pub use builder::Builder;
pub use cached::FunctionAnalysis;
pub use handles::{
    Addressing, Analyses, Block, Context, DebugValue, Dominators, Function, Inst, Location, Loop, LoopInfo, Metadata,
    Module, PassBuilder, SourceType, Type, Value,
};
pub use host::{evict_option, exit_with_error, print_to_errs, print_to_stdout, register_option, watch_list_option};
pub use loop_utilities::{LoopFacts, Note, Unrolled};
pub use mirrors::{AliasTags, FloatPredicate, HostStorage, IntPredicate, Level, Opcode, Position, RemarkKind};
pub use module::OwnedModule;
pub use remark::Remark;
pub use scratch::{Copied, Scratch};
pub use types::TypeKind;
pub use value::Gep;
pub use variables::{Member, Shape, Variable};
