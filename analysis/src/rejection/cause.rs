//! Why a value is not an affine function.

use crate::names::{self, Phrase};
use polly_llvm::{Inst, Value};

/// Sets and functions with more pieces than this are not worth having, and give [`Cause::Complex`].
pub(crate) const MAX_PIECES: usize = 24;

/// It refers to the IR, so it must be put into words while that is unchanged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// This load, whose address changes in the region.
    Load(Inst),
    /// This load, which could have been a parameter.
    HoistingOff(Inst),
    /// A product or quotient that has no affine form.
    NonLinear,
    /// This phi, which is no induction variable, or a value that depends on itself.
    Carried(Value),
    /// A loop's result that has no closed form.
    AfterLoop,
    /// This phi or select, or some branch, whose condition is not affine.
    Branch(Option<Inst>),
    /// This comparison or conversion of a floating-point number.
    Float(Inst),
    /// A float, a vector, a wide integer or a pointer into another address space.
    Type,
    /// An instruction of this name, which is not translated.
    Operation(String),
    /// Beyond a limit on pieces, terms or nesting.
    Complex,
    /// isl gave no answer, usually for lack of budget.
    Isl(polly_isl::Error),
}

impl Cause {
    /// Completes "…, as ".
    pub(crate) fn words(&self) -> Phrase {
        let variable = |value: &Value| value.as_inst().map_or("a variable".into(), names::variable);
        match self {
            Cause::Load(load) => {
                let line = load.location().map(|at| at.line()).filter(|&line| line != 0);
                let line = line.map(|line| format!(" at line {line}")).unwrap_or_default();
                names::memory(*load).within(|name| format!("it uses what is read from {name}{line}"))
            }
            Cause::HoistingOff(load) => names::memory(*load)
                .within(|name| format!("{name} is loaded inside the loop and -polly-invariant-load-hoisting is off")),
            Cause::NonLinear => "it multiplies or divides values that both vary".into(),
            Cause::Carried(value) => variable(value)
                .within(|name| format!("{name} is carried from one iteration to the next by more than a fixed step")),
            Cause::AfterLoop => "it is left over from an earlier loop".into(),
            Cause::Branch(None) => "it is chosen by a test on data".into(),
            Cause::Branch(Some(choice)) => {
                names::variable(*choice).within(|name| format!("{name} is chosen by a test on data"))
            }
            Cause::Float(user) => {
                let number = user.operands().into_iter().find_map(Value::as_inst).unwrap_or(*user);
                names::variable(number).within(|name| format!("it uses the floating-point value of {name}"))
            }
            Cause::Type => "it is not an integer of at most 64 bits or an ordinary pointer".into(),
            Cause::Operation(name) => format!("it comes from a `{name}` operation").as_str().into(),
            Cause::Complex => "it has too many cases".into(),
            Cause::Isl(error) => error.to_string().as_str().into(),
        }
    }
}

impl From<polly_isl::Error> for Cause {
    fn from(error: polly_isl::Error) -> Cause {
        Cause::Isl(error)
    }
}

/// The name of an instruction's operation, as LLVM prints it.
pub(crate) fn operation_name(inst: Inst) -> String {
    let callee = || inst.callee().map(|callee| callee.name());
    inst.intrinsic_name().or_else(callee).unwrap_or_else(|| format!("{:?}", inst.opcode()).to_lowercase())
}
