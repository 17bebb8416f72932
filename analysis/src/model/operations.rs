//! What an instruction is, as far as the model cares: ignorable, a block copy, or an operation of some cost.

use super::vocabulary;
use crate::graph::value_operands;
use crate::names;
use crate::rejection::{Reason, blame_call, operation_name};
use polly_llvm::{Analyses, Inst, Opcode, TypeKind};
use polly_polyhedral::model::{OpClass, Reducer};

/// The value that a math function gives `errno` when it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    Domain,
    Range,
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A branch, or a hint that may be dropped.
    Ignored,
    Load,
    Store,
    Fill,
    Copy {
        may_overlap: bool,
    },
    Pure,
    /// A math function that is pure but for `errno`.
    Math(Failure),
}

fn failure(name: &str) -> Failure {
    const DOMAIN: [&str; 9] = ["sqrt", "sin", "cos", "tan", "asin", "acos", "acosh", "fmod", "remainder"];
    const RANGE: [&str; 8] = ["exp", "exp2", "exp10", "expm1", "sinh", "cosh", "hypot", "ldexp"];
    let is_among = |names: &[&str]| names.iter().any(|base| matches!(name.strip_prefix(base), Some("" | "f" | "l")));
    match (is_among(&DOMAIN), is_among(&RANGE)) {
        (true, _) => Failure::Domain,
        (_, true) => Failure::Range,
        _ => Failure::Either,
    }
}

pub(crate) fn role(inst: Inst, analyses: Analyses) -> Result<Role, Reason> {
    let role = role_by_opcode(inst, analyses)?;
    vocabulary::check(inst).map(|()| role)
}

fn role_by_opcode(inst: Inst, analyses: Analyses) -> Result<Role, Reason> {
    match inst.opcode() {
        Opcode::Br | Opcode::Switch => Ok(Role::Ignored),
        Opcode::Load | Opcode::Store if !inst.is_simple() => Err(Reason::OrderedAccess(names::memory(inst))),
        Opcode::Load => Ok(Role::Load),
        Opcode::Store => Ok(Role::Store),
        Opcode::AtomicRMW | Opcode::AtomicCmpXchg => Err(Reason::OrderedAccess(names::memory(inst))),
        Opcode::Alloca => Err(Reason::StackArray),
        Opcode::IndirectBr | Opcode::CallBr => Err(Reason::Irregular),
        Opcode::Call | Opcode::Invoke => call_role(inst, analyses),
        _ if inst.is_terminator() || inst.is_eh_pad() => Err(Reason::Instruction(operation_name(inst))),
        _ if inst.may_have_side_effects() || inst.may_read_memory() => Err(Reason::Instruction(operation_name(inst))),
        _ => Ok(Role::Pure),
    }
}

/// For the compiler's own routines for complex numbers, such as `__divdc3`: `mul` or `div`. They touch no memory, though
/// front ends declare them without saying so.
fn complex_operation(call: Inst) -> Option<&'static str> {
    let name = call.callee().filter(|callee| callee.is_declaration() && call.ty().kind() != TypeKind::Void)?.name();
    let has_values = call.arguments().iter().all(|argument| matches!(argument.ty().kind(), TypeKind::Float(_)));
    let is_named = |operation: &&str| {
        matches!(
            name.strip_prefix("__").and_then(|rest| rest.strip_prefix(operation)),
            Some("sc3" | "dc3" | "xc3" | "tc3")
        )
    };
    ["mul", "div"].into_iter().find(is_named).filter(|_| has_values)
}

/// Whether a model can hold `inst`.
pub fn has_role(inst: Inst, analyses: Analyses) -> bool {
    role(inst, analyses).is_ok()
}

fn call_role(call: Inst, analyses: Analyses) -> Result<Role, Reason> {
    call.callee().ok_or_else(|| blame_call(call, analyses))?;
    let unless_volatile =
        |role| if call.operand(3).is_null() { Ok(role) } else { Err(Reason::OrderedAccess(names::array(call))) };
    match call.intrinsic_name().as_deref() {
        Some("llvm.assume" | "llvm.lifetime.start" | "llvm.lifetime.end" | "llvm.experimental.noalias.scope.decl") => {
            return Ok(Role::Ignored);
        }
        Some("llvm.memset") => return unless_volatile(Role::Fill),
        Some("llvm.memcpy") => return unless_volatile(Role::Copy { may_overlap: false }),
        Some("llvm.memmove") => return unless_volatile(Role::Copy { may_overlap: true }),
        Some(name) if !vocabulary::is_function_of_arguments(name) => return Err(blame_call(call, analyses)),
        _ => {}
    }
    let is_plain = call.opcode() == Opcode::Call && !call.is_convergent() && !call.has_operand_bundles();
    let returns = is_plain && call.will_return() && !call.may_throw() && call.ty().kind() != TypeKind::Void;
    match analyses.library_function(call.block().function(), call) {
        _ if returns && !call.may_read_memory() && !call.may_write_memory() => Ok(Role::Pure),
        _ if is_plain && complex_operation(call).is_some() => Ok(Role::Pure),
        Some(name) if returns && call.touches_only_errno() => Ok(Role::Math(failure(&name))),
        _ => Err(blame_call(call, analyses)),
    }
}

pub(crate) fn class(inst: Inst) -> OpClass {
    use Opcode::*;
    let is_scalar = |inst: Inst| match inst.ty().kind() {
        TypeKind::Int(bits) | TypeKind::Float(bits) => bits <= 64,
        kind => matches!(kind, TypeKind::Pointer { .. }),
    };
    match inst.opcode() {
        Load => OpClass::Gather,
        // This one is called only when the plain product is NaN.
        Call if complex_operation(inst) == Some("mul") => OpClass::Opaque,
        Call => match operation_name(inst).trim_start_matches("llvm.") {
            _ if !is_scalar(inst) && inst.intrinsic_name().is_some() => OpClass::Opaque,
            "sqrt" | "sqrtf" => OpClass::Divide,
            "fmuladd" | "fma" | "minnum" | "maxnum" | "minimum" | "maximum" | "floor" | "ceil" | "trunc" | "rint" => {
                OpClass::Float
            }
            "smin" | "smax" | "umin" | "umax" | "abs" | "fabs" | "copysign" | "fshl" | "fshr" | "bswap" | "ctpop"
            | "ctlz" | "cttz" | "uadd.sat" | "usub.sat" | "sadd.sat" | "ssub.sat" => OpClass::Simple,
            _ => OpClass::Call,
        },
        _ if !is_scalar(inst) => OpClass::Opaque,
        FAdd | FSub | FMul | SIToFP | UIToFP | FPToSI | FPToUI | FPExt | FPTrunc => OpClass::Float,
        FDiv => OpClass::Divide,
        Mul => OpClass::IntegerMultiply,
        SDiv | UDiv | SRem | URem if inst.operand(1).is_constant() => OpClass::IntegerMultiply,
        SDiv | UDiv | SRem | URem | FRem => OpClass::Call,
        ExtractValue | InsertValue | ExtractElement => OpClass::Opaque,
        _ => OpClass::Simple,
    }
}

pub(crate) fn has_vector_form(inst: Inst) -> bool {
    use Opcode::*;
    const INTRINSICS: [&str; 10] =
        ["fmuladd", "fma", "fabs", "minnum", "maxnum", "smin", "smax", "umin", "umax", "abs"];
    let is_number = |value: polly_llvm::Value| {
        matches!(value.ty().kind(), TypeKind::Int(1 | 8 | 16 | 32 | 64) | TypeKind::Float(32 | 64))
    };
    let is_known = match inst.opcode() {
        Call => inst.intrinsic_name().is_some_and(|name| INTRINSICS.contains(&name.trim_start_matches("llvm."))),
        Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | FAdd | FSub | FMul | FDiv | FNeg | ICmp | FCmp
        | Select => true,
        opcode => matches!(opcode, SExt | ZExt | Trunc | SIToFP | UIToFP | FPExt | FPTrunc),
    };
    is_known && value_operands(inst).into_iter().chain([inst.value()]).all(is_number)
}

/// Whether the instructions for `inst` may raise an exception for a quiet NaN.
pub fn rejects_nan(inst: Inst) -> bool {
    let compares = |name: String| name.starts_with("llvm.min") || name.starts_with("llvm.max");
    matches!(inst.opcode(), Opcode::FCmp | Opcode::FPToSI | Opcode::FPToUI)
        || inst.intrinsic_name().is_some_and(compares)
}

/// Whether `inst` may raise a floating-point exception, given numbers.
pub fn may_raise(inst: Inst) -> bool {
    use Opcode::*;
    let is_float = |value: &polly_llvm::Value| matches!(value.ty().element().kind(), TypeKind::Float(_));
    match inst.opcode() {
        Call => inst.arguments().iter().any(is_float) && !matches!(class(inst), OpClass::Simple),
        opcode => matches!(opcode, FAdd | FSub | FMul | FDiv | FRem | FPTrunc | FPToSI | FPToUI),
    }
}

/// Integer operations reorder exactly. Floating-point ones do not, so they need the user's `reassoc`.
pub(crate) fn reducer(inst: Inst) -> Option<Reducer> {
    let (family, running_operands) = match (inst.opcode(), inst.intrinsic_name().as_deref()) {
        (Opcode::Add, _) => ("add", 0b11),
        (Opcode::Sub, _) => ("add", 0b01),
        (Opcode::Mul, _) => ("mul", 0b11),
        (Opcode::And, _) => ("and", 0b11),
        (Opcode::Or, _) => ("or", 0b11),
        (Opcode::Xor, _) => ("xor", 0b11),
        (_, Some("llvm.smin")) => ("smin", 0b11),
        (_, Some("llvm.smax")) => ("smax", 0b11),
        (_, Some("llvm.umin")) => ("umin", 0b11),
        (_, Some("llvm.umax")) => ("umax", 0b11),
        _ if !inst.allows_reassoc() => return None,
        (Opcode::FAdd, _) => ("fadd", 0b11),
        (Opcode::FSub, _) => ("fadd", 0b01),
        (_, Some("llvm.fmuladd")) => ("fadd", 0b100),
        (Opcode::FMul, _) => ("fmul", 0b11),
        _ => return None,
    };
    Some(Reducer { family, running_operands })
}
