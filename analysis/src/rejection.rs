//! Why a nest cannot be modelled, in words that say what the user could change.

use polly_llvm::{Block, Inst, Location, Value};

/// Sets and functions with more pieces than this are not worth having, and give [`Cause::Complex`].
pub(crate) const MAX_PIECES: usize = 24;

/// Why a nest stays as it is. Its text completes a remark.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    /// A call to this function, whose effects are not known.
    #[error(
        "it calls `{0}`, which may have side effects; move the call out of the loop, or make the function inlinable or `const`"
    )]
    Call(String),
    /// A call with no known callee.
    #[error("it calls through a pointer or runs inline assembly; move that out of the loop")]
    OpaqueCall,
    /// A volatile or atomic access, or a fence.
    #[error("a volatile or atomic access must keep its order; accumulate in a local variable and access it once")]
    OrderedAccess,
    /// An instruction of this name, which a model cannot hold.
    #[error("a `{0}` instruction cannot be moved; take it out of the loop")]
    Instruction(String),
    /// An attribute or kind of metadata that is not in the model's vocabulary.
    #[error("an instruction is marked `{0}`, which a moved copy could not honour; take it out of the loop")]
    Marked(String),
    /// The lifetime markers of a local array leave open whether it is alive on entry.
    #[error("it is not known whether a local array is in scope when the nest starts; declare it before the nest")]
    Scope,
    /// Keeping the local arrays alive throughout would grow the stack frame too much.
    #[error("its local arrays would no longer share their stack space; declare them in one scope")]
    SharedStack,
    /// The nest is inside a `catchpad` or `cleanuppad`.
    #[error("it lies in a Windows exception handler; move it to a function of its own")]
    Funclet,
    /// A cycle that is no natural loop, or an indirect branch.
    #[error("control enters a loop in the middle or through a computed jump; write it as a plain loop")]
    Irregular,
    /// Every exit of a loop is a side exit.
    #[error("the loop has no ordinary way out")]
    Endless,
    /// A loop's exit test is not affine.
    #[error("when the loop ends depends on data, as {0}; compute the bound before the loop")]
    DataDependentExit(Cause),
    /// A store's address is no polynomial that splits into subscripts.
    #[error(
        "the address of a store is not a linear function of the loop counters, as {0}; index the array by the counters"
    )]
    IrregularStore(Cause),
    /// The same of a `memset`, `memcpy` or `memmove`.
    #[error("the length or an address of a block copy is not linear in the loop counters, as {0}")]
    IrregularCopy(Cause),
    /// The direction in which a `memmove` must copy is not known.
    #[error("a `memmove` may overlap itself in either direction; use `memcpy` if it cannot")]
    OverlappingMove,
    /// A read at an address that is data may overlap this written array.
    #[error("an indirect read may see what the loop stores to `{0}`; declare the pointers `restrict` if it cannot")]
    IndirectRead(String),
    /// The guard would have to load this value where the source may not.
    #[error("`{0}` is not known to be readable before the loop starts; load it into a local variable first")]
    UnsafePreload(String),
    /// One access would cover too many cells of this array.
    #[error("`{0}` is accessed in pieces of too different sizes; use one element type")]
    MixedSizes(String),
    /// One loop walks flatly through an array that others take by rows.
    #[error(
        "an array is walked by one flat index here, and by rows and columns elsewhere; use the same loops for both"
    )]
    FlatWalk,
    /// The user has said what is to happen to a loop.
    #[error("a loop has a pragma or `llvm.loop` request, and is left in its order")]
    Requested,
    /// A loop has the mark `polly.done`.
    #[error("a loop in it has been optimized already, or comes from a function that opts out")]
    Done,
    /// A loop has `llvm.loop.isvectorized`.
    #[error("LLVM has vectorized a loop in it already; run polly before the vectorizer")]
    Vectorized,
    /// Sibling loops that cannot share one guard.
    #[error("its loops run only under different conditions")]
    Unrelated,
    /// The guard would always fail, or have too many cases.
    #[error("its conditions on the sizes can never hold, or are too tangled to test")]
    Assumptions,
    /// A size beyond which modelling would take too long.
    #[error("it has more than {limit} {what}; split the nest")]
    Limit {
        /// The things counted, in the plural.
        what: &'static str,
        /// The most that are allowed.
        limit: usize,
    },
    /// Earlier nests have spent the function's allowance.
    #[error("the compile-time budget for this function ran out; raise -polly-function-computeout, or split it")]
    FunctionBudget,
    /// The optimizer declined, ran out of budget or failed.
    #[error("{0}")]
    Stopped(polly_polyhedral::Error),
}

/// Why a value is not an affine function.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// A load whose address changes in the region.
    #[error("it is read from memory that varies with the loop")]
    Load,
    /// A load that could have been a parameter.
    #[error("it is loaded inside the loop and -polly-invariant-load-hoisting is off")]
    HoistingOff,
    /// A product or quotient that has no affine form.
    #[error("it multiplies or divides values that both vary")]
    NonLinear,
    /// A phi that is no induction variable.
    #[error("it is carried from one iteration to the next by more than a fixed step")]
    Carried,
    /// A loop's result that has no closed form.
    #[error("it is left over from an earlier loop")]
    AfterLoop,
    /// A phi or select whose condition is not affine.
    #[error("it is chosen by a test on data")]
    Branch,
    /// A float, a vector, a wide integer or a pointer into another address space.
    #[error("it is not an integer of at most 64 bits or an ordinary pointer")]
    Type,
    /// An instruction of this name, which is not translated.
    #[error("it comes from a `{0}` operation")]
    Operation(String),
    /// Beyond a limit on pieces, terms or nesting.
    #[error("it has too many cases")]
    Complex,
    /// isl gave no answer, usually for lack of budget.
    #[error("{0}")]
    Isl(#[from] polly_isl::Error),
}

/// A reason, with the place in the source that it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// What the remark says.
    pub reason: Reason,
    /// The offending line, if it is not the loop's own.
    pub location: Option<Location>,
}

impl Reason {
    /// Blames the line of `inst`, if it has one.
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
            Reason::Stopped(polly_polyhedral::Error::Declined(_)) => "Declined",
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
