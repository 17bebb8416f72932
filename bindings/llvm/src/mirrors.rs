//! The public enums and records that cross to C++ by value, and so must keep the layout that they have there.

pub use inkwell::values::InstructionOpcode as Opcode;
pub use inkwell::{FloatPredicate, IntPredicate};

/// Which of an access's alias tags a query may rely on.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(C)]
pub struct AliasTags {
    /// `alias.scope` and `noalias`. A scope that is declared inside a loop holds for one iteration only.
    pub scopes: bool,
    /// `tbaa`. In C it only says that a read sees no store of another type: memory may still change its type.
    pub types: bool,
}

/// The C++ type of a host's option. LLVM cannot tell it at run time.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u32)]
pub enum HostStorage {
    /// Any type: the value is not looked at.
    Unread,
    /// `cl::opt<bool>`
    Bool,
    /// `cl::opt<bool, true>`
    ExternalBool,
    /// `cl::opt<int>`
    Int,
    /// `cl::list<int>`
    IntList,
}

/// An extension point of the default pipelines.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u32)]
pub enum Position {
    /// On the front end's output.
    Start,
    /// Once variables are in registers, and before inlining and the loop passes.
    EarlySimplification,
    /// After those, and before the vectorizer, except in a linker.
    OptimizerEarly,
    /// The same, only when compiling for link-time optimization.
    BeforeLink,
    /// In a linker, after inlining across modules and before the vectorizer.
    AtLink,
    /// After the vectorizers.
    Last,
}

/// Which of the host's switches shows a remark.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u32)]
pub enum RemarkKind {
    /// `-Rpass`
    Passed,
    /// `-Rpass-missed`
    Missed,
    /// `-Rpass-analysis`
    Analysis,
    /// The warning `-Wpass-failed`, for a request that was not carried out.
    Failure,
}

/// How a pass came to run: by name, or as part of a default pipeline.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u32)]
pub enum Level {
    /// Named in `-passes=`, so the IR may be in any state.
    Explicit,
    /// `-O1`, at which no nest is copied.
    O1,
    /// `-O2`
    O2,
    /// `-O3`
    O3,
    /// `-Os`, for small code.
    Os,
    /// `-Oz`, for the smallest code.
    Oz,
}
