//! What the user can change so that a nest is optimized.
//!
//! Each piece has a test in `lit-tests/advice/` that follows it, and `complete.test` there sees to that.

/// Its text ends a remark, after a semicolon.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Advice {
    #[error("if it only computes a result from its arguments, declare it `__attribute__((const))`")]
    DeclareConst,
    #[error("define it in this file, so that it can be inlined")]
    Define,
    #[error("declare it `always_inline`")]
    Inline,
    #[error("move that out of the loop")]
    MoveOut,
    #[error("allocate before the nest")]
    AllocateBefore,
    #[error("call the function by its name")]
    CallByName,
    #[error("work on a local variable, and access it once outside the nest")]
    AccessOnce,
    #[error("declare the array before the nest")]
    DeclareBefore,
    #[error("move it to a `noinline` function of its own")]
    OwnFunction,
    #[error("write it as a plain loop")]
    PlainLoop,
    #[error("find the last iteration in a loop of its own, before the nest")]
    FindEndFirst,
    #[error("make that check in a loop of its own")]
    CheckApart,
    #[error("store to a plain array, and scatter that in a loop of its own")]
    ScatterLater,
    #[error("leave that option on")]
    HoistLoads,
    #[error("use `memcpy` if it cannot")]
    UseMemcpy,
    #[error("declare the pointers `restrict` if it cannot")]
    Restrict,
    #[error("compile with -fno-math-errno")]
    NoErrno,
    #[error("load it into a local variable before the nest")]
    LoadFirst,
    #[error("use the same loops for both")]
    SameLoops,
    #[error("run polly before the vectorizer")]
    RunEarlier,
    #[error("split the nest")]
    Split,
    #[error("raise -polly-function-computeout, or split the function")]
    RaiseBudget,
    #[error("compile it with -O2 or -O3")]
    OptimizeForSpeed,
    #[error("if other rounding is acceptable, compile with -fassociative-math -fno-signed-zeros")]
    Reassociate,
    #[error("if other rounding is acceptable, compile with -fno-math-errno -fveclib=libmvec")]
    VectorLibrary,
}
