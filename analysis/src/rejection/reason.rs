//! The verdicts on nests that are not optimized.

use std::fmt;

use super::advice::Advice;
use super::cause::{Cause, MAX_PIECES};
use crate::names::{self, Phrase};
use polly_llvm::{Block, Inst, Location, Value};
use polly_polyhedral::Error;

/// Why a nest stays as it is. Its text completes a remark.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    /// A call to this function, whose effects are not known.
    #[error("it calls `{0}`, which may have side effects")]
    Call(String, Option<Advice>),
    /// A call to this function, whose body has that obstacle.
    #[error("it calls `{0}`, in which {1}")]
    InCallee(String, Box<Reason>),
    /// A call with no known callee.
    #[error("it calls a function through a pointer")]
    IndirectCall,
    /// An `asm` statement.
    #[error("it runs inline assembly")]
    Assembly,
    /// A Fortran `read`, `write` or `print`.
    #[error("it does input or output")]
    InputOutput,
    /// An intrinsic procedure that flang does not write out as loops.
    #[error("it calls `{0}` in flang's run-time library")]
    FortranLibrary(String),
    /// An `alloca`, or the saving of the stack around one.
    #[error("it makes an array of variable size on the stack")]
    StackArray,
    /// A volatile or atomic access to this.
    #[error("a volatile or atomic access to {0} must keep its order")]
    OrderedAccess(Phrase),
    /// An instruction of this name, which a model cannot hold.
    #[error("a `{0}` instruction cannot be moved")]
    Instruction(String),
    /// An attribute or kind of metadata that is not in the model's vocabulary.
    #[error("an instruction is marked `{0}`, which a moved copy could not honour")]
    Marked(String),
    /// The lifetime markers of a local array leave open whether it is alive on entry.
    #[error("it is not known whether a local array is in scope when the nest starts")]
    Scope,
    /// Keeping the local arrays alive throughout would grow the stack frame too much.
    #[error("its local arrays would no longer share their stack space")]
    SharedStack,
    /// The nest is inside a `catchpad` or `cleanuppad`.
    #[error("it lies in a Windows exception handler")]
    Funclet,
    /// A cycle that is no natural loop, or an indirect branch.
    #[error("control enters a loop in the middle or through a computed jump")]
    Irregular,
    /// Every exit of a loop is a side exit.
    #[error("the loop has no ordinary way out")]
    Endless,
    /// A loop's exit test is not affine, for this cause.
    #[error("when the loop ends depends on data, as {0}")]
    DataDependentExit(Phrase, Option<Advice>),
    /// The same of a test that leads to a trap, an exception or the end of the program.
    #[error("a check in it cannot be made in advance, as {0}")]
    Check(Phrase, Option<Advice>),
    /// The address of a store to this array is no polynomial that splits into subscripts, for this cause.
    #[error("the address of a store to {0} is not a linear function of the loop counters, as {1}")]
    IrregularStore(Phrase, Phrase, Option<Advice>),
    /// The same of a `memset`, `memcpy` or `memmove`.
    #[error("the length or an address of a block copy to {0} is not linear in the loop counters, as {1}")]
    IrregularCopy(Phrase, Phrase),
    /// The direction in which a `memmove` must copy is not known.
    #[error("a `memmove` in {0} may overlap itself in either direction")]
    OverlappingMove(Phrase),
    /// A read of the first array at an address that is data may overlap the second, which is written.
    #[error("an indirect read of {0} may see what the loop stores to {1}")]
    IndirectRead(Phrase, Phrase, Option<Advice>),
    /// What is read here may be `errno`.
    #[error("a math function may set `errno`, and a read of {0} may see that")]
    ReadsErrno(Phrase),
    /// The guard would have to load this value where the source may not.
    #[error("{0} is not known to be readable before the loop starts")]
    UnsafePreload(Phrase),
    /// One access would cover too many cells of this array.
    #[error("{0} is accessed in pieces of too different sizes")]
    MixedSizes(Phrase),
    /// One loop walks flatly through this array, which others take by rows.
    #[error("{0} is walked by one flat index here, and by rows and columns elsewhere")]
    FlatWalk(Phrase),
    /// The user has said what is to happen to a loop.
    #[error("a loop has a pragma or `llvm.loop` request, and is left in its order")]
    Requested,
    /// A loop has the mark `polly.done`.
    #[error("a loop in it has been optimized on its own, or comes from a function that opts out")]
    Done,
    /// A loop has `llvm.loop.isvectorized`.
    #[error("LLVM has vectorized a loop in it already")]
    Vectorized,
    /// Sibling loops that cannot share one guard.
    #[error("its loops run only under different conditions")]
    Unrelated,
    /// The guard would always fail, or have too many cases.
    #[error("its conditions on the sizes can never hold, or are too tangled to test")]
    Assumptions,
    /// A size beyond which modelling would take too long.
    #[error("it has more than {limit} {what}")]
    Limit {
        /// The things counted, in the plural.
        what: &'static str,
        /// The most that are allowed.
        limit: usize,
    },
    /// Earlier nests have spent the function's allowance.
    #[error("the compile-time budget for this function ran out")]
    FunctionBudget,
    /// `-O1`, `-Os` or `-Oz`.
    #[error("the function is compiled for small code")]
    SmallCode,
    /// By an attribute or a profile.
    #[error("the function is marked cold")]
    ColdFunction,
    /// By a profile.
    #[error("the profile shows that it hardly runs")]
    ColdLoop,
    /// An innermost loop that needs no help.
    #[error("it is good as it is, since LLVM can vectorize it")]
    Vectorizable,
    /// An outer loop that has nothing to add.
    #[error("it is good as it is, since the loop in it at line {0} is optimized")]
    OptimizedInside(u32),
    /// An innermost loop that only this floating-point sum or product keeps from vectors.
    #[error("the terms of {0} must be combined in the source's order, one at a time")]
    OrderedSum(Phrase),
    /// An innermost loop that calls this math function for each cell.
    #[error("it calls `{0}`, which has no vector form here")]
    ScalarMath(String, Option<Advice>),
    /// An innermost loop that carries this variable.
    #[error("each iteration needs {0} from the one before it")]
    Recurrence(Phrase),
    /// An innermost loop that stores to this array and accesses it elsewhere too.
    #[error("an iteration may need what another one stores to {0}")]
    Dependence(Phrase),
    /// An innermost loop that LLVM's vectorizer refuses in these words.
    #[error("LLVM cannot vectorize it ({0})")]
    NotVectorizable(String),
    /// An innermost loop that LLVM's vectorizer and lanes find not worth it.
    #[error("vectors are not expected to make it faster")]
    NoGainFromVectors,
    /// An innermost loop in a kernel.
    #[error("a single loop gains only from vectors, which this function may not use")]
    NoVectors,
    /// The optimizer declined, ran out of budget or failed.
    #[error("{0}")]
    Stopped(Error),
}

/// A reason, with the place in the source that it is about. Its text includes the advice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// What the remark says.
    pub reason: Reason,
    /// The offending line, if it is not the loop's own.
    pub location: Option<Location>,
}

/// What a test that stands in the way is for, which decides the advice.
pub(crate) enum BranchKind {
    /// It may end the program, or throw.
    Check,
    /// It ends the outermost of several levels of loops.
    AroundLoops,
    Other,
}

impl Reason {
    /// Blames the line of `inst`, if it has one.
    pub fn at(self, inst: Inst) -> Rejection {
        Rejection { reason: self, location: inst.location().filter(|location| location.line() != 0) }
    }

    /// The remark's name in optimization records.
    pub fn name(&self) -> &'static str {
        use Reason::*;
        match self {
            Call(..) | InCallee(..) | IndirectCall | Assembly | InputOutput | FortranLibrary(_) | ScalarMath(..) => {
                "Call"
            }
            OrderedAccess(_) => "OrderedAccess",
            Instruction(_) | Marked(_) => "Instruction",
            Scope | SharedStack | StackArray => "Scope",
            Irregular | Unrelated | Funclet => "ControlFlow",
            Endless | DataDependentExit(..) | Check(..) => "LoopBound",
            IrregularStore(..) | IrregularCopy(..) | MixedSizes(_) | FlatWalk(_) => "NonAffineAccess",
            OverlappingMove(_) | IndirectRead(..) | ReadsErrno(_) => "Alias",
            UnsafePreload(_) => "UnsafePreload",
            Requested => "Requested",
            Done | Vectorized => "Done",
            Assumptions => "Assumptions",
            Limit { .. } => "Limit",
            Vectorizable | OptimizedInside(_) => "AlreadyGood",
            OrderedSum(_) | Recurrence(_) | Dependence(_) => "Dependence",
            SmallCode | ColdFunction | ColdLoop | NotVectorizable(_) | Stopped(Error::Declined(_)) => "Declined",
            NoGainFromVectors | NoVectors | Stopped(Error::Unprofitable) => "Unprofitable",
            FunctionBudget | Stopped(Error::OverBudget(_)) => "OverBudget",
            Stopped(Error::Internal(_)) => "InternalError",
        }
    }

    fn advice(&self) -> Option<Advice> {
        use Reason::*;
        Some(match self {
            Call(_, own) | DataDependentExit(_, own) | IrregularStore(.., own) | IndirectRead(.., own) => (*own)?,
            Check(_, own) | ScalarMath(_, own) => (*own)?,
            InCallee(_, inner) => inner.advice()?,
            IndirectCall => Advice::CallByName,
            Assembly | InputOutput => Advice::MoveOut,
            StackArray | SharedStack => Advice::DeclareBefore,
            OrderedAccess(_) => Advice::AccessOnce,
            Funclet => Advice::OwnFunction,
            Irregular => Advice::PlainLoop,
            OverlappingMove(_) => Advice::UseMemcpy,
            ReadsErrno(_) => Advice::NoErrno,
            UnsafePreload(_) => Advice::LoadFirst,
            FlatWalk(_) => Advice::SameLoops,
            Vectorized => Advice::RunEarlier,
            Limit { what: "statements" | "blocks" | "arrays", .. } => Advice::Split,
            FunctionBudget => Advice::RaiseBudget,
            SmallCode => Advice::OptimizeForSpeed,
            OrderedSum(_) => Advice::Reassociate,
            _ => return None,
        })
    }

    fn hint(&self) -> Option<&'static str> {
        use Reason::*;
        match self {
            IrregularStore(a, b, _) | IrregularCopy(a, b) | IndirectRead(a, b, _) => a.hint.or(b.hint),
            OrderedAccess(one) | DataDependentExit(one, _) | Check(one, _) | OverlappingMove(one) => one.hint,
            ReadsErrno(one) | UnsafePreload(one) | MixedSizes(one) | FlatWalk(one) => one.hint,
            OrderedSum(one) | Recurrence(one) | Dependence(one) => one.hint,
            InCallee(_, inner) => inner.hint(),
            _ => None,
        }
    }
}

impl Rejection {
    /// For a block of which it is not known when it goes which way.
    pub(crate) fn of_branch(block: Block, kind: BranchKind, cause: Cause) -> Rejection {
        let end = block.terminator().expect("the block is complete");
        let tested = end.condition().and_then(Value::as_inst).filter(|test| test.location().is_some());
        let exit = |advice| Reason::DataDependentExit(cause.words(), advice);
        let reason = match (&cause, kind) {
            (Cause::Complex, _) => return Reason::Limit { what: "cases in its conditions", limit: MAX_PIECES }.at(end),
            (Cause::HoistingOff(_), _) => exit(Some(Advice::HoistLoads)),
            (Cause::Load(_) | Cause::Float(_), BranchKind::Check) => {
                Reason::Check(cause.words(), Some(Advice::CheckApart))
            }
            (_, BranchKind::Check) => Reason::Check(cause.words(), None),
            (Cause::Load(_), BranchKind::AroundLoops) => exit(Some(Advice::FindEndFirst)),
            _ => exit(None),
        };
        reason.at(tested.unwrap_or(end))
    }

    /// For an access to a written array whose address has no subscripts.
    /// `has_other_work` if its region has a loop that could do without it.
    pub(crate) fn of_store(store: Inst, has_other_work: bool, cause: Cause) -> Rejection {
        let advice = match cause {
            Cause::HoistingOff(_) => Some(Advice::HoistLoads),
            Cause::Load(_) if has_other_work => Some(Advice::ScatterLater),
            _ => None,
        };
        Reason::IrregularStore(names::array(store), cause.words(), advice).at(store)
    }

    /// For a `load` at an address that is data, which may overlap what `store` writes.
    pub(crate) fn of_indirect_read(load: Inst, store: Inst) -> Rejection {
        let object = |access: Inst| access.pointer_operand().unwrap_or(access.operand(0)).underlying_object();
        let can_promise = object(load) != object(store) && !load.block().function().is_fortran();
        Reason::IndirectRead(names::array(load), names::array(store), can_promise.then_some(Advice::Restrict)).at(load)
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.reason, self.reason.hint().unwrap_or_default())?;
        self.reason.advice().map_or(Ok(()), |advice| write!(f, "; {advice}"))
    }
}

impl From<Reason> for Rejection {
    fn from(reason: Reason) -> Self {
        Rejection { reason, location: None }
    }
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        Reason::Stopped(error).into()
    }
}

impl From<polly_isl::Error> for Rejection {
    fn from(error: polly_isl::Error) -> Self {
        Error::from(error).into()
    }
}
