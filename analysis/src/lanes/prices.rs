//! What single operations take, in cycles of a recent out-of-order processor.

use crate::model::class;
use crate::rejection::operation_name;
use polly_llvm::{Inst, Opcode, TypeKind, Value};
use polly_polyhedral::Timings;
use polly_polyhedral::model::OpClass;

/// A load or a store of one register.
pub(super) const ACCESS: f64 = 0.5;
/// Moving one lane between a vector and memory.
pub(super) const SINGLE: f64 = 0.9;
/// Moving one byte into a stage or out of it.
pub(super) const STAGED_BYTE: f64 = 0.055;
/// A load that waits for several stores, or the end of a loop whose length changes.
pub(super) const STALL: f64 = 15.0;
/// A math function.
pub(super) const CALL: f64 = 20.0;

/// Time on the ordinary units and on the divider, which work side by side.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    pub plain: f64,
    pub divider: f64,
}

impl Work {
    pub fn plain(plain: f64) -> Work {
        Work { plain, divider: 0.0 }
    }

    pub fn add(&mut self, other: Work, times: f64) {
        self.plain += other.plain * times;
        self.divider += other.divider * times;
    }

    pub fn cycles(self) -> f64 {
        self.plain.max(self.divider)
    }
}

/// How an operation runs in lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// As an instruction on vectors.
    Vector,
    /// As an operation on vectors that LLVM takes apart again, unless the user has named a vector library.
    Library,
    /// By a call for each lane.
    Calls,
}

/// Whether `call` takes a square root, with or without regard for `errno`.
pub fn is_square_root(call: Inst) -> bool {
    call.opcode() == Opcode::Call && matches!(&*operation_name(call), "sqrt" | "sqrtf" | "llvm.sqrt")
}

/// How `inst` runs in lanes.
pub fn width(inst: Inst) -> Width {
    const ROUNDING: [&str; 4] = ["round", "roundeven", "nearbyint", "bitreverse"];
    const MATH: &str = "acos asin atan atan2 cos cosh exp exp10 exp2 log log10 log2 pow sin sinh tan tanh";
    match inst.intrinsic_name().as_deref().map(|name| name.trim_start_matches("llvm.")) {
        _ if inst.opcode() == Opcode::FRem => Width::Calls,
        _ if inst.opcode() != Opcode::Call => Width::Vector,
        None if is_square_root(inst) && inst.touches_only_errno() => Width::Vector,
        Some(name) if class(inst) != OpClass::Call || ROUNDING.contains(&name) => Width::Vector,
        Some(name) if MATH.split(' ').any(|known| known == name) => Width::Library,
        _ => Width::Calls,
    }
}

pub(super) fn bytes(value: Value) -> f64 {
    match value.ty().kind() {
        TypeKind::Int(bits) | TypeKind::Float(bits) => f64::from(bits / 8),
        TypeKind::Pointer { .. } => 8.0,
        _ => 0.0,
    }
}

fn is_division(inst: Inst) -> bool {
    matches!(inst.opcode(), Opcode::SDiv | Opcode::UDiv | Opcode::SRem | Opcode::URem) && !inst.operand(1).is_constant()
}

/// Whether `inst` divides by a power of two.
fn is_shift(inst: Inst) -> bool {
    inst.operand(1).as_const_int().is_some_and(|divisor| divisor.count_ones() == 1)
}

/// On the divider, for 16 bytes.
fn divider(inst: Inst) -> Option<f64> {
    let is_double = bytes(inst.value()) == 8.0;
    match inst.opcode() {
        Opcode::FDiv => Some(if is_double { 4.0 } else { 3.0 }),
        _ => is_square_root(inst).then_some(if is_double { 6.0 } else { 3.0 }),
    }
}

pub(super) fn scalar(inst: Inst) -> Work {
    match (divider(inst), class(inst)) {
        (Some(divider), _) => Work { plain: 0.5, divider },
        _ if inst.opcode() == Opcode::Phi => Work::default(),
        _ if inst.pointer_operand().is_some() => Work::plain(ACCESS),
        _ if is_division(inst) => Work { plain: 1.0, divider: 6.0 },
        _ if width(inst) != Width::Vector => Work::plain(CALL),
        (_, OpClass::Float | OpClass::IntegerMultiply) => Work::plain(0.5),
        _ => Work::plain(0.3),
    }
}

/// For an operation other than an access, on `lanes` lanes of at least `least` bytes each.
pub(super) fn vector(inst: Inst, lanes: f64, least: f64, register: f64) -> Work {
    let values = crate::graph::value_operands(inst).into_iter().chain([inst.value()]);
    let size = values.map(bytes).fold(0.0, f64::max);
    let all = lanes * if size == 0.0 { least } else { size };
    let registers = (all / register).max(1.0);
    let is_long = size == 8.0 && !matches!(inst.ty().kind(), TypeKind::Float(_));
    match (divider(inst), class(inst)) {
        (Some(divider), _) => Work { plain: 0.5 * registers, divider: divider * (all / 20.0).max(1.0) },
        _ if inst.opcode() == Opcode::Phi => Work::default(),
        _ if is_division(inst) => Work { plain: 3.0 * lanes, divider: 6.0 * lanes },
        _ if width(inst) != Width::Vector => Work::plain((CALL + 2.0) * lanes + STALL),
        (_, OpClass::IntegerMultiply) if inst.opcode() == Opcode::Mul => {
            Work::plain(registers * if is_long { 3.0 } else { 1.0 })
        }
        (_, OpClass::IntegerMultiply) if is_shift(inst) => Work::plain(1.5 * registers),
        (_, OpClass::IntegerMultiply) => Work::plain(if is_long { 3.0 * lanes } else { 5.0 * registers }),
        (_, OpClass::Float) if is_long && register < 64.0 => Work::plain(2.0 * lanes),
        (_, OpClass::Float) => Work::plain(0.5 * registers),
        _ => Work::plain(0.45 * registers),
    }
}

pub(super) fn latency(inst: Inst, timings: &Timings) -> f64 {
    let is_float = matches!(inst.ty().kind(), TypeKind::Float(_));
    match (divider(inst), class(inst)) {
        (Some(divider), _) => timings.divide * (4.0 + 2.5 * divider) / 14.0,
        _ if matches!(inst.opcode(), Opcode::Phi | Opcode::Store | Opcode::GetElementPtr) => 0.0,
        _ if inst.opcode() == Opcode::Load => timings.forwarding + 2.0,
        _ if is_division(inst) => 14.0,
        _ if width(inst) != Width::Vector => 2.0 * CALL,
        _ if matches!(inst.opcode(), Opcode::FAdd | Opcode::FSub) => timings.add,
        (_, OpClass::Float | OpClass::IntegerMultiply) => timings.multiply,
        _ if is_float || inst.opcode() == Opcode::FCmp => 2.0,
        _ => 1.0,
    }
}
