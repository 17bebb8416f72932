//! Finds the operations on a loop's counter that are simple over long stretches of its range.

use super::counted::Counted;
use itertools::Itertools;
use polly_analysis::graph::{reachable, value_operands};
use polly_analysis::lanes::incoming;
use polly_llvm::{Inst, IntPredicate, Opcode, TypeKind, Value};

/// A period must be this long, and so must the loop.
pub(super) const LEAST_STRETCH: i64 = 32;
/// The instructions of all versions of a loop.
const MAX_SIZE: usize = 480;
const MAX_CHOICES: usize = 2;
const MAX_PIECES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Piece {
    /// `i < k`, or a condition from outside the loop. Each result gets a version.
    Choice(Value),
    /// `i == k`, which hardly ever holds.
    Point(Inst),
    /// `min(i, k)` or `max(i, k)`, which is mostly `i`.
    Clamp(Inst),
    /// `i / n`, `i % n` or `i & (n - 1)`, within one period.
    Period(Inst),
}

fn piece(inst: Inst, counted: &Counted) -> Option<Piece> {
    use Opcode::*;
    let is_long = || inst.operand(1).as_const_int().is_none_or(|length| length >= (LEAST_STRETCH - 1).into());
    match inst.opcode() {
        ICmp if inst != counted.test => counted.moving_side(inst).map(|_| match inst.int_predicate() {
            Some(IntPredicate::EQ | IntPredicate::NE) => Piece::Point(inst),
            _ => Piece::Choice(inst.value()),
        }),
        Call if matches!(&*inst.intrinsic_name()?, "llvm.smin" | "llvm.smax" | "llvm.umin" | "llvm.umax") => {
            counted.moving_side(inst).map(|_| Piece::Clamp(inst))
        }
        SDiv | UDiv | SRem | URem => (counted.moving_side(inst)? == 0 && is_long()).then_some(Piece::Period(inst)),
        // LLVM writes the extension of a narrow counter as a mask too.
        And if inst.operand(1).as_const_int().is_none_or(|mask| mask < 1 << 30 && (mask + 1).count_ones() == 1) => {
            counted.moving_side(inst).filter(|_| is_long()).map(|_| Piece::Period(inst))
        }
        _ => None,
    }
}

/// Whether `inst` decides where an access goes, or whether it is made.
fn steers(inst: Inst, counted: &Counted) -> bool {
    let users = |inst: Inst| {
        let users = inst.value().users().into_iter().filter(|user| counted.of.contains(user.block()));
        users.filter(|user| {
            matches!(user.ty().kind(), TypeKind::Int(_) | TypeKind::Pointer { .. }) || user.is_terminator()
        })
    };
    let is_effect = |inst: &Inst| inst.opcode() == Opcode::Br || matches!(inst.ty().kind(), TypeKind::Pointer { .. });
    reachable([inst], users).iter().any(is_effect)
}

/// The number of iterations, if constants give it.
fn known_count(counted: &Counted) -> Option<i128> {
    let side = counted.moving_side(counted.test)?;
    let is_tested = |phi: &Inst| [phi.value(), incoming(*phi, counted.latch)].contains(&counted.test.operand(side));
    let (phi, &step) = counted.steps.iter().find(|(phi, _)| is_tested(phi))?;
    let start = phi.operands().into_iter().find_map(Value::as_const_int)?;
    (counted.test.operand(1 - side).as_const_int()? - start).checked_div(step.into())
}

/// `None` unless versions are likely to gain.
pub(super) fn find(counted: &Counted) -> Option<Vec<Piece>> {
    let all = || counted.of.instructions();
    let own = all().filter_map(|inst| piece(inst, counted).filter(|_| steers(inst, counted))).collect_vec();
    // Without vectors, the processor foresees such branches anyway.
    let has_vectors = || {
        !counted.carried().into_iter().any(|phi| counted.is_recurrence(phi))
            && all().any(|inst| inst.opcode() == Opcode::Store)
            && all().any(|inst| inst.opcode() == Opcode::Load)
            && all().all(|inst| inst.opcode() != Opcode::Call || inst.intrinsic_name().is_some())
            && known_count(counted).is_none_or(|count| count >= LEAST_STRETCH.into())
    };
    if own.is_empty() || own.len() > MAX_PIECES || !has_vectors() {
        return None;
    }
    let is_flag = |value: &Value| {
        value.ty().kind() == TypeKind::Int(1) && !value.is_constant() && counted.inside(*value).is_none()
    };
    let flags = all().filter(|inst| inst.opcode() != Opcode::Phi).flat_map(value_operands).filter(is_flag).unique();
    let size = all().count();
    let fits = |pieces: &Vec<Piece>| {
        let choices = pieces.iter().filter(|piece| matches!(piece, Piece::Choice(_))).count();
        choices <= MAX_CHOICES && size << choices <= MAX_SIZE
    };
    [own.iter().copied().chain(flags.map(Piece::Choice)).collect(), own].into_iter().find(fits)
}
