//! Loops of operations. A value is defined once and seen by what follows it in its block; variables carry values on.
//!
//! ```text
//! for c0 = 0 to p0 - 1 step 1 {
//!   v0 = load <4 x float8.type0> [p1 + (32 * c0)] align 8
//!   v1 = apply op0(v0 v0)
//!   store v1 <4 x float8.type0> [p1 + (32 * c0)] align 8
//! }
//! ```

use super::expr::Expr;
use crate::model::{ArrayId, Element, InputId, LoopId, OpId, ParamId, ids};
use cranelift_entity::PrimaryMap;

ids! {
    /// The result of an operation.
    ValueId = "v";
    /// A register that may be assigned again.
    VariableId = "x";
    /// Memory of our own.
    BufferId = "buffer";
    /// Code that is called, so that it can be shared.
    RoutineId = "routine";
}

/// What an address counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// A pointer of the source.
    Pointer(ParamId),
    /// The start of a buffer.
    Buffer(BufferId),
    /// A routine's parameter.
    Argument(usize),
}

/// `base + offset`, in bytes and with wrapping.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// Where the offset, or else the row, counts from.
    pub base: Base,
    /// If there is one, the offset counts from the pointer that is stored this far after the base.
    pub row: Option<Expr>,
    /// In bytes.
    pub offset: Expr,
}

/// Neighbouring cells in memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Cells {
    /// Of the first.
    pub address: Address,
    /// The type of each.
    pub element: Element,
    /// 1 for a scalar.
    pub lanes: u32,
    /// Lanes in which this is false are not touched, and load zero.
    pub mask: Option<ValueId>,
    /// In bytes.
    pub alignment: u32,
    /// The array that they belong to, and that nothing else overlaps.
    pub array: Option<ArrayId>,
    /// The source's load or store.
    pub origin: Option<OpId>,
}

/// How an operation of the source is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// Just as the source does it.
    Exactly,
    /// On partial results that the source may not have, so integers may wrap.
    Reordered,
    /// Without setting `errno`.
    Quietly,
}

/// What idle lanes compute on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filler {
    /// Arithmetic passes a quiet NaN on, and raises nothing.
    Nan,
    /// For operations that do not take a NaN.
    One,
}

/// Code that yields a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    /// What runs first.
    pub body: Vec<Inst>,
    /// The result.
    pub value: ValueId,
}

/// A way to compute a value. Operands that are vectors have the same number of lanes, unless something else is said.
#[derive(Clone, Debug, PartialEq)]
pub enum Compute {
    /// A value from outside the region.
    Input(InputId),
    /// A truth value.
    Flag(bool),
    /// Truncated to a width in bits.
    Integer(Expr, u32),
    /// Whether an integer is not zero.
    Test(Expr),
    /// What the cells hold.
    Load(Cells),
    /// What a variable holds.
    Get(VariableId),
    /// An operation of the source, on scalars or lane by lane.
    Apply(OpId, Manner, Vec<ValueId>),
    /// Whether a floating-point number is below zero.
    IsNegative(ValueId),
    /// Whether both truth values hold.
    And([ValueId; 2]),
    /// Whether either does.
    Or([ValueId; 2]),
    /// A truth value or a mask, and the two alternatives.
    Select([ValueId; 3]),
    /// Runs the first arm if a scalar is true, and otherwise the second.
    Choose(ValueId, Box<[Arm; 2]>),
    /// A scalar in each of so many lanes.
    Splat(ValueId, u32),
    /// A vector of these scalars.
    Build(Vec<ValueId>),
    /// Picks lanes from one vector followed by another.
    Shuffle([ValueId; 2], Vec<u32>),
    /// One lane of a vector.
    Extract(ValueId, Expr),
    /// A mask that is true from one lane to another, inclusive. Either may lie outside the vector.
    Mask {
        /// The first and the last live lane.
        live: [Expr; 2],
        /// Its length.
        lanes: u32,
        /// The size of the elements that it is meant for.
        bytes: u32,
    },
    /// A constant of a floating-point value's type, which no later pass may see through.
    Fill(Filler, ValueId),
}

/// What a routine is given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// For [`Expr::Argument`].
    Integer(Expr),
    /// For [`Base::Argument`].
    Pointer(Address),
}

/// A run of a routine.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// Which one.
    pub routine: RoutineId,
    /// One for each of its parameters.
    pub arguments: Vec<Argument>,
}

/// One step of a function.
#[derive(Clone, Debug, PartialEq)]
pub enum Inst {
    /// Defines a value.
    Let(ValueId, Compute),
    /// Writes a value to memory.
    Store(ValueId, Cells),
    /// Assigns a variable.
    Set(VariableId, ValueId),
    /// Asks for a cache line. The address need not be readable.
    Prefetch(Address),
    /// A loop.
    For(Box<For>),
    /// Runs the first block if a scalar is true, and otherwise the second.
    If(ValueId, [Vec<Inst>; 2]),
    /// Runs a routine.
    Call(Call),
    /// Sets `errno` as this operation does when it fails.
    Fail(OpId),
    /// Tells a debugger the counter of a source loop.
    Describe(LoopId, Expr),
    /// In a scan of the guard, widens the range of the addresses that it has seen.
    Note(ValueId),
    /// In the guard, runs the original loops unless a signed integer is at least this.
    Require(ValueId, Expr),
}

/// A loop that runs at least once.
#[derive(Clone, Debug, PartialEq)]
pub struct For {
    /// Its counter is `Expr::Loop(depth)`.
    pub depth: usize,
    /// The counter's first value.
    pub first: Expr,
    /// The counter does not go beyond this.
    pub last: Expr,
    /// Positive.
    pub step: i64,
    /// What later passes are told.
    pub hints: Hints,
    /// Its iterations are shared among threads.
    pub threads: Option<Threads>,
    /// One iteration.
    pub body: Vec<Inst>,
}

/// How much more code a loop is worth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Heat {
    /// LLVM may vectorize and unroll it.
    #[default]
    Hot,
    /// It may become a vector loop, and no more.
    Warm,
    /// It stays as it is: it is rare, or is vector code already.
    Finished,
}

/// What is known about a loop. None of it changes what the loop does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    /// What LLVM may make of it.
    pub heat: Heat,
    /// It carries no dependence, and so has no sum that vectors could reorder.
    pub is_parallel: bool,
    /// It is innermost, and no two iterations touch one cell unless both only read it.
    pub has_independent_accesses: bool,
    /// It is to stay scalar: a test keeps an operation in it from raising an exception, or it walks down columns.
    pub is_protected: bool,
    /// The source loop that it stands for.
    pub source: Option<LoopId>,
    /// The schedule's label.
    pub label: Option<usize>,
    /// For an innermost loop, the source's innermost loops around the statements in it.
    pub innermost_of: Vec<LoopId>,
}

/// What a loop on threads needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Threads {
    /// With more than one iteration, whether there is the work for a team.
    pub is_worthwhile: Expr,
    /// The buffers of which each thread needs its own.
    pub private: Vec<BufferId>,
    /// The others that it writes or that lie on the stack, which must stay in the calling thread's frame.
    pub shared: Vec<BufferId>,
}

/// The type of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    /// A truth value.
    Flag,
    /// So many lanes of a type.
    Lanes(Element, u32),
}

/// What a routine takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// 64 bits.
    Integer,
    /// An address.
    Pointer,
}

/// A body of code. A routine's sees nothing but its parameters and the region's inputs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    /// By position.
    pub parameters: Vec<Parameter>,
    /// Each starts undefined.
    pub variables: PrimaryMap<VariableId, Register>,
    /// What it does.
    pub body: Vec<Inst>,
}

/// A function with the routines that it calls. They call none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    /// No two are equal.
    pub routines: PrimaryMap<RoutineId, Function>,
    /// Where it starts.
    pub main: Function,
}

impl Address {
    /// This address with each of its expressions passed through `change`.
    #[must_use]
    pub fn map(&self, mut change: impl FnMut(&Expr) -> Expr) -> Address {
        Address { base: self.base, row: self.row.as_ref().map(&mut change), offset: change(&self.offset) }
    }

    /// The row, if there is one, and the offset.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.row.iter().chain([&self.offset])
    }

    /// Whether it depends on `leaf`.
    pub fn mentions(&self, leaf: &Expr) -> bool {
        self.expressions().any(|expr| expr.mentions(leaf))
    }
}

impl Inst {
    /// The blocks directly inside it.
    pub fn blocks(&self) -> Vec<&[Inst]> {
        match self {
            Inst::Let(_, Compute::Choose(_, arms)) => arms.iter().map(|arm| &arm.body[..]).collect(),
            Inst::For(inner) => vec![&inner.body],
            Inst::If(_, blocks) => blocks.iter().map(Vec::as_slice).collect(),
            _ => Vec::new(),
        }
    }
}

impl Function {
    /// Every instruction, each before those inside it.
    pub fn instructions(&self) -> Vec<&Inst> {
        fn collect<'a>(block: &'a [Inst], all: &mut Vec<&'a Inst>) {
            for inst in block {
                all.push(inst);
                inst.blocks().into_iter().for_each(|inner| collect(inner, all));
            }
        }
        let mut all = Vec::new();
        collect(&self.body, &mut all);
        all
    }

    /// The size of its widest vector in memory, in bits; 0 if it has none.
    pub fn vector_bits(&self) -> i64 {
        let bits = |inst: &Inst| match inst {
            Inst::Let(_, Compute::Load(cells)) | Inst::Store(_, cells) => Some((cells.element, cells.lanes)),
            _ => None,
        };
        let held = self
            .variables
            .values()
            .filter_map(|own| if let &Register::Lanes(of, lanes) = own { Some((of, lanes)) } else { None });
        let vectors = self.instructions().into_iter().filter_map(bits).chain(held).filter(|&(_, lanes)| lanes > 1);
        vectors.map(|(element, lanes)| 8 * element.bytes * i64::from(lanes)).max().unwrap_or(0)
    }
}
