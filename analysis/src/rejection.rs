//! Why a nest cannot be modelled, in words that say what the user could change.

use polly_llvm::{Block, Inst, Location, Value};

/// Sets and functions with more pieces than this are not worth having, and give [`Cause::Complex`].
pub(crate) const MAX_PIECES: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error(
        "it calls `{0}`, which may have side effects; move the call out of the loop, or make the function inlinable or `const`"
    )]
    Call(String),
    #[error("it calls through a pointer or runs inline assembly; move that out of the loop")]
    OpaqueCall,
    #[error("a volatile or atomic access must keep its order; accumulate in a local variable and access it once")]
    OrderedAccess,
    #[error("a `{0}` instruction cannot be moved; take it out of the loop")]
    Instruction(String),
    #[error("an instruction is marked `{0}`, which a moved copy could not honour; take it out of the loop")]
    Marked(String),
    #[error("it is not known whether a local array is in scope when the nest starts; declare it before the nest")]
    Scope,
    #[error("its local arrays would no longer share their stack space; declare them in one scope")]
    SharedStack,
    #[error("it lies in a Windows exception handler; move it to a function of its own")]
    Funclet,
    #[error("control enters a loop in the middle or through a computed jump; write it as a plain loop")]
    Irregular,
    #[error("the loop has no ordinary way out")]
    Endless,
    #[error("when the loop ends depends on data, as {0}; compute the bound before the loop")]
    DataDependentExit(Cause),
    #[error(
        "the address of a store is not a linear function of the loop counters, as {0}; index the array by the counters"
    )]
    IrregularStore(Cause),
    #[error("the length or an address of a block copy is not linear in the loop counters, as {0}")]
    IrregularCopy(Cause),
    #[error("a `memmove` may overlap itself in either direction; use `memcpy` if it cannot")]
    OverlappingMove,
    #[error("an indirect read may see what the loop stores to `{0}`; declare the pointers `restrict` if it cannot")]
    IndirectRead(String),
    #[error("`{0}` is not known to be readable before the loop starts; load it into a local variable first")]
    UnsafePreload(String),
    #[error("`{0}` is accessed in pieces of too different sizes; use one element type")]
    MixedSizes(String),
    #[error(
        "an array is walked by one flat index here, and by rows and columns elsewhere; use the same loops for both"
    )]
    FlatWalk,
    #[error("a loop has a pragma or `llvm.loop` request, and is left in its order")]
    Requested,
    #[error("a loop in it has been optimized already, or comes from a function that opts out")]
    Done,
    #[error("LLVM has vectorized a loop in it already; run polly before the vectorizer")]
    Vectorized,
    #[error("its loops run only under different conditions")]
    Unrelated,
    #[error("its conditions on the sizes can never hold, or are too tangled to test")]
    Assumptions,
    #[error("it has more than {limit} {what}; split the nest")]
    Limit { what: &'static str, limit: usize },
    #[error("the compile-time budget for this function ran out; raise -polly-function-computeout, or split it")]
    FunctionBudget,
    #[error("{0}")]
    Stopped(polly_polyhedral::Error),
}

/// Why a value is not an affine function.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("it is read from memory that varies with the loop")]
    Load,
    #[error("it is loaded inside the loop and -polly-invariant-load-hoisting is off")]
    HoistingOff,
    #[error("it multiplies or divides values that both vary")]
    NonLinear,
    #[error("it is carried from one iteration to the next by more than a fixed step")]
    Carried,
    #[error("it is left over from an earlier loop")]
    AfterLoop,
    #[error("it is chosen by a test on data")]
    Branch,
    #[error("it is not an integer of at most 64 bits or an ordinary pointer")]
    Type,
    #[error("it comes from a `{0}` operation")]
    Operation(String),
    #[error("it has too many cases")]
    Complex,
    #[error("{0}")]
    Isl(#[from] polly_isl::Error),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub reason: Reason,
    /// The offending line, if it is not the loop's own.
    pub location: Option<Location>,
}

impl Reason {
    pub fn at(self, inst: Inst) -> Rejection {
        Rejection { reason: self, location: inst.location().filter(|location| location.line() != 0) }
    }

    /// The remark's name in optimization records.
    pub fn name(&self) -> &'static str {
        match self {
            Reason::Call(_) | Reason::OpaqueCall => "Call",
            Reason::OrderedAccess => "OrderedAccess",
            Reason::Instruction(_) | Reason::Marked(_) => "Instruction",
            Reason::Scope | Reason::SharedStack => "Scope",
            Reason::Irregular | Reason::Unrelated | Reason::Funclet => "ControlFlow",
            Reason::Endless | Reason::DataDependentExit(_) => "LoopBound",
            Reason::IrregularStore(_) | Reason::IrregularCopy(_) | Reason::MixedSizes(_) | Reason::FlatWalk => {
                "NonAffineAccess"
            }
            Reason::OverlappingMove | Reason::IndirectRead(_) => "Alias",
            Reason::UnsafePreload(_) => "UnsafePreload",
            Reason::Requested => "Requested",
            Reason::Done | Reason::Vectorized => "Done",
            Reason::Assumptions => "Assumptions",
            Reason::Limit { .. } => "Limit",
            Reason::Stopped(polly_polyhedral::Error::Declined(_) | polly_polyhedral::Error::NoKernel) => "Declined",
            Reason::Stopped(polly_polyhedral::Error::Unprofitable) => "Unprofitable",
            Reason::FunctionBudget | Reason::Stopped(polly_polyhedral::Error::OverBudget(_)) => "OverBudget",
            Reason::Stopped(polly_polyhedral::Error::Internal(_)) => "InternalError",
        }
    }
}

impl Rejection {
    /// For a block of which it is not known when it goes which way.
    pub(crate) fn of_branch(block: Block, cause: Cause) -> Rejection {
        let end = block.terminator().expect("the block is complete");
        let tested = end.condition().and_then(Value::as_inst).filter(|test| test.location().is_some());
        match cause {
            Cause::Complex => Reason::Limit { what: "cases in its conditions", limit: MAX_PIECES }.at(end),
            _ => Reason::DataDependentExit(cause).at(tested.unwrap_or(end)),
        }
    }
}

impl From<Reason> for Rejection {
    fn from(reason: Reason) -> Self {
        Rejection { reason, location: None }
    }
}

impl From<polly_polyhedral::Error> for Rejection {
    fn from(error: polly_polyhedral::Error) -> Self {
        Reason::Stopped(error).into()
    }
}

impl From<polly_isl::Error> for Rejection {
    fn from(error: polly_isl::Error) -> Self {
        polly_polyhedral::Error::from(error).into()
    }
}

/// The name of an instruction's operation, as LLVM prints it.
pub(crate) fn operation_name(inst: Inst) -> String {
    let callee = || inst.callee().map(|callee| callee.name());
    inst.intrinsic_name().or_else(callee).unwrap_or_else(|| format!("{:?}", inst.opcode()).to_lowercase())
}
