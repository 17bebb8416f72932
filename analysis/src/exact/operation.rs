//! Instructions, reduced to the few operations that have a piecewise affine meaning.

use super::sign::Sign;
use crate::values::{start_and_step, width};
use polly_llvm::{Inst, IntPredicate, LoopInfo, Opcode, TypeKind, Value};

/// A larger factor belongs to a hash or a random generator, and only slows isl down.
const MAX_FACTOR: u128 = 1 << 20;

/// The readings in which an operation gives poison rather than wrap.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NoWrap {
    pub signed: bool,
    pub unsigned: bool,
}

impl NoWrap {
    const BOTH: NoWrap = NoWrap { signed: true, unsigned: true };

    fn of(inst: Inst) -> NoWrap {
        NoWrap { signed: inst.has_nsw(), unsigned: inst.has_nuw() }
    }

    pub fn signs(self) -> impl Iterator<Item = Sign> + Clone {
        [self.signed.then_some(Sign::Signed), self.unsigned.then_some(Sign::Unsigned)].into_iter().flatten()
    }
}

pub(super) type Terms = Vec<(Value, i128)>;

#[derive(Clone, Debug)]
pub(super) enum Operation {
    Constant(i128),
    /// A parameter.
    Unknown,
    /// Also a truncation, which is a sum of one wider term.
    Sum(Terms, NoWrap),
    /// Whether the sum leaves its operands' type.
    Overflows(Terms, Sign),
    Address {
        base: Value,
        terms: Terms,
        constant: i128,
        is_inbounds: bool,
    },
    Extend {
        of: Value,
        sign: Sign,
        is_non_negative: bool,
    },
    /// By a positive constant. A shift rounds down, and a division towards zero.
    Quotient {
        of: Value,
        by: i128,
        sign: Sign,
        rounds_down: bool,
    },
    Remainder {
        of: Value,
        by: i128,
        sign: Sign,
    },
    /// Keeps the bits from `low` up to, but not including, `high`.
    Mask {
        of: Value,
        low: u32,
        high: u32,
    },
    Min(Value, Value, Sign),
    Max(Value, Value, Sign),
    Abs(Value),
    /// An unsigned difference, or zero.
    Excess(Value, Value),
    Select(Value, Value, Value),
    /// `a < b`, or without a sign `a == b`.
    Compare {
        a: Value,
        b: Value,
        sign: Option<Sign>,
        is_negated: bool,
    },
    /// A bitwise operation on truth values.
    Logic(Opcode, Value, Value),
    /// A phi outside a loop's header.
    Join(Inst),
    /// A header's phi that grows by a constant.
    Counter {
        phi: Inst,
        start: Value,
        step: i128,
        no_wrap: NoWrap,
    },
}

impl Operation {
    pub fn of(value: Value, loops: LoopInfo) -> Operation {
        let constant = value.as_const_int().filter(|_| width(value.ty()).is_ok()).map(Operation::Constant);
        let computed = || {
            let inst = value.as_inst()?;
            let operation = decode(inst, loops).filter(Operation::is_well_formed)?;
            let has_pointers = operation.operands().iter().any(|&operand| Sign::natural(operand) == Sign::Unsigned);
            (!has_pointers || inst.block().function().module().pointer_bits() == 64).then_some(operation)
        };
        constant.or_else(|| width(value.ty()).ok().and_then(|_| computed())).unwrap_or(Operation::Unknown)
    }

    /// Each use of `undef` may see another number, so it cannot be a parameter.
    fn is_well_formed(&self) -> bool {
        self.operands().iter().all(|operand| width(operand.ty()).is_ok() && !operand.is_undef_or_poison())
    }

    /// The sum that `nsw` or `nuw` on `inst`, which this is the operation of, would speak of.
    pub fn flagged_terms(&self, inst: Inst, sign: Sign) -> Option<Terms> {
        let Operation::Sum(terms, _) = self else { return None };
        let takes_flags = match inst.opcode() {
            Opcode::Mul => sign == Sign::Signed || terms[0].1 >= 0,
            opcode => matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Shl | Opcode::Trunc),
        };
        takes_flags.then(|| terms.clone())
    }

    pub fn operands(&self) -> Vec<Value> {
        use Operation::*;
        match *self {
            Constant(_) | Unknown => Vec::new(),
            Sum(ref terms, _) | Overflows(ref terms, _) => terms.iter().map(|term| term.0).collect(),
            Address { base, ref terms, .. } => terms.iter().map(|term| term.0).chain([base]).collect(),
            Extend { of, .. } | Quotient { of, .. } | Remainder { of, .. } | Mask { of, .. } | Abs(of) => vec![of],
            Min(a, b, _) | Max(a, b, _) | Excess(a, b) | Compare { a, b, .. } | Logic(_, a, b) => vec![a, b],
            Select(test, then, otherwise) => vec![test, then, otherwise],
            Join(phi) => phi.operands(),
            Counter { start, .. } => vec![start],
        }
    }
}

fn decode(inst: Inst, loops: LoopInfo) -> Option<Operation> {
    use {Operation::*, Sign::*};
    let (bits, operand) = (width(inst.ty()).ok()?, |index| inst.operand(index));
    let constant = || operand(1).as_const_int();
    let divisor = || constant().filter(|&by| by > 0);
    let power = || constant().filter(|shift| (0..bits.into()).contains(shift)).map(|shift| 1 << shift);
    let sum = |factor| vec![(operand(0), 1), (operand(1), factor)];
    Some(match inst.opcode() {
        opcode @ (Opcode::And | Opcode::Or | Opcode::Xor) if bits == 1 => Logic(opcode, operand(0), operand(1)),
        Opcode::Add => Sum(sum(1), NoWrap::of(inst)),
        Opcode::Sub => Sum(sum(-1), NoWrap::of(inst)),
        Opcode::Or if inst.is_disjoint() => Sum(sum(1), NoWrap::BOTH),
        Opcode::Xor if constant() == Some(-1) => Sum(vec![(operand(1), 1), (operand(0), -1)], NoWrap::default()),
        Opcode::Xor if constant() == Some(Signed.range(bits).0) => Sum(sum(1), NoWrap::default()),
        Opcode::Shl => Sum(vec![(operand(0), power()?)], NoWrap::of(inst)),
        Opcode::Mul => {
            let terms = product(operand(0), operand(1))?;
            let unsigned = inst.has_nuw() && terms[0].1 >= 0;
            Sum(terms, NoWrap { unsigned, ..NoWrap::of(inst) })
        }
        Opcode::Trunc => Sum(vec![(operand(0), 1)], NoWrap::of(inst)),
        Opcode::PtrToInt if bits == 64 => Sum(vec![(operand(0), 1)], NoWrap::default()),
        Opcode::SExt => Extend { of: operand(0), sign: Signed, is_non_negative: false },
        Opcode::ZExt if inst.is_nneg() => Extend { of: operand(0), sign: Signed, is_non_negative: true },
        Opcode::ZExt => Extend { of: operand(0), sign: Unsigned, is_non_negative: false },
        Opcode::AShr => Quotient { of: operand(0), by: power()?, sign: Signed, rounds_down: true },
        Opcode::LShr => Quotient { of: operand(0), by: power()?, sign: Unsigned, rounds_down: true },
        Opcode::SDiv => Quotient { of: operand(0), by: divisor()?, sign: Signed, rounds_down: false },
        Opcode::UDiv => Quotient { of: operand(0), by: divisor()?, sign: Unsigned, rounds_down: true },
        Opcode::SRem => Remainder { of: operand(0), by: divisor()?, sign: Signed },
        Opcode::URem => Remainder { of: operand(0), by: divisor()?, sign: Unsigned },
        Opcode::And => {
            let mask = Unsigned.read(constant()?, bits);
            let (low, high) = (mask.trailing_zeros(), 128 - mask.leading_zeros());
            (mask != 0 && mask == (1 << high) - (1 << low)).then(|| Mask { of: operand(0), low, high })?
        }
        Opcode::Select => Select(operand(0), operand(1), operand(2)),
        Opcode::ICmp => comparison(inst)?,
        Opcode::GetElementPtr => {
            let gep = inst.value().gep_parts(inst.block().function().module())?;
            let terms = gep.terms.into_iter().map(|(index, scale)| (index, scale.into())).collect();
            let is_inbounds = inst.value().is_inbounds_gep();
            Address { base: gep.base, terms, constant: gep.constant.into(), is_inbounds }
        }
        Opcode::Call => match inst.intrinsic_name()?.as_str() {
            "llvm.smin" => Min(operand(0), operand(1), Signed),
            "llvm.umin" => Min(operand(0), operand(1), Unsigned),
            "llvm.smax" => Max(operand(0), operand(1), Signed),
            "llvm.umax" => Max(operand(0), operand(1), Unsigned),
            "llvm.abs" => Abs(operand(0)),
            "llvm.usub.sat" => Excess(operand(0), operand(1)),
            _ => return None,
        },
        Opcode::ExtractValue => checked_arithmetic(operand(0).as_inst()?, bits == 1)?,
        Opcode::Phi => phi(inst, loops)?,
        _ => return None,
    })
}

fn product(a: Value, b: Value) -> Option<Terms> {
    let scaled = |value: Value, factor: Value| Some(vec![(value, factor.as_const_int()?)]);
    scaled(a, b).or_else(|| scaled(b, a)).filter(|terms| terms[0].1.unsigned_abs() <= MAX_FACTOR)
}

fn comparison(inst: Inst) -> Option<Operation> {
    use IntPredicate::*;
    let predicate = inst.int_predicate()?;
    let sign = match predicate {
        EQ | NE => None,
        ULT | ULE | UGT | UGE if !inst.has_same_sign() => Some(Sign::Unsigned),
        _ => Some(Sign::Signed),
    };
    let first = usize::from(matches!(predicate, SGT | UGT | SLE | ULE));
    let is_negated = matches!(predicate, NE | SGE | UGE | SLE | ULE);
    Some(Operation::Compare { a: inst.operand(first), b: inst.operand(1 - first), sign, is_negated })
}

/// One of the two results of an intrinsic such as `llvm.sadd.with.overflow`.
fn checked_arithmetic(call: Inst, is_flag: bool) -> Option<Operation> {
    let name = call.intrinsic_name()?;
    let (sign, operation) = name.strip_prefix("llvm.")?.strip_suffix(".with.overflow")?.split_at(1);
    let (a, b) = (call.operand(0), call.operand(1));
    let terms = match operation {
        _ if a.ty().kind() == TypeKind::Int(1) => return None,
        "add" => vec![(a, 1), (b, 1)],
        "sub" => vec![(a, 1), (b, -1)],
        _ => product(a, b).filter(|terms| terms[0].1 >= 0)?,
    };
    let sign = if sign == "s" { Sign::Signed } else { Sign::Unsigned };
    Some(if is_flag { Operation::Overflows(terms, sign) } else { Operation::Sum(terms, NoWrap::default()) })
}

fn phi(phi: Inst, loops: LoopInfo) -> Option<Operation> {
    let Some(own) = loops.loop_of(phi.block()).filter(|own| own.header() == phi.block()) else {
        return Some(Operation::Join(phi));
    };
    let (start, step) = start_and_step(phi, |block| own.contains(block)).filter(|(_, step)| step.terms.is_empty())?;
    let stays_unsigned = |(next, _): (Value, _)| {
        next.as_inst().is_some_and(|inst| {
            let is_safe =
                next.is_inbounds_gep() || (inst.opcode() == Opcode::Add && inst.has_nuw() && step.constant > 0);
            is_safe && inst.operand(0) == phi.value()
        })
    };
    let unsigned = phi.incoming().into_iter().filter(|(_, from)| own.contains(*from)).all(stays_unsigned);
    let no_wrap = NoWrap { signed: step.no_wrap, unsigned };
    (step.constant.unsigned_abs() < 1 << 64).then_some(Operation::Counter { phi, start, step: step.constant, no_wrap })
}
