//! LLVM's integer operations, with wrapping, poison and undefined behaviour.

use polly_llvm::{Inst, IntPredicate, Opcode, Type, TypeKind};

/// An integer or an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Bits {
    pub unsigned: u128,
    width: u32,
}

impl Bits {
    pub fn new(number: i128, width: u32) -> Bits {
        Bits { unsigned: number as u128 & (u128::MAX >> (128 - width)), width }
    }

    pub fn signed(self) -> i128 {
        (self.unsigned as i128) << (128 - self.width) >> (128 - self.width)
    }
}

pub fn width(ty: Type) -> u32 {
    if let TypeKind::Int(width) = ty.kind() { width } else { 64 }
}

/// The execution has no meaning.
pub struct Undefined;

/// `None` is poison.
pub type Outcome = Result<Option<Bits>, Undefined>;

pub type Operation = Box<dyn Fn(&[Option<Bits>]) -> Outcome>;

/// The result of an instruction that neither touches memory nor branches, given its operands.
pub fn operation(inst: Inst) -> Operation {
    let (opcode, width) = (inst.opcode(), width(inst.ty()));
    match opcode {
        Opcode::Select => Box::new(|x| Ok(x[0].and_then(|test| if test.unsigned == 1 { x[1] } else { x[2] }))),
        Opcode::Call if inst.intrinsic_name().as_deref() == Some("llvm.assume") => {
            Box::new(|x| x[0].filter(|test| test.unsigned == 1).map(|_| None).ok_or(Undefined))
        }
        Opcode::Freeze => Box::new(move |x| Ok(x[0].or(Some(Bits::new(0, width))))),
        Opcode::SDiv | Opcode::UDiv | Opcode::SRem | Opcode::URem => {
            let is_exact = inst.is_exact();
            Box::new(move |x| divide(opcode, is_exact, x[0], x[1].ok_or(Undefined)?))
        }
        _ => {
            let strict = strict_operation(inst);
            Box::new(move |x| {
                let operands = x[0].zip(x[x.len() - 1]);
                Ok(operands.and_then(|(a, b)| strict(a, b)).map(|result| Bits::new(result, width)))
            })
        }
    }
}

fn divide(opcode: Opcode, is_exact: bool, a: Option<Bits>, b: Bits) -> Outcome {
    let is_signed = matches!(opcode, Opcode::SDiv | Opcode::SRem);
    let may_be_least = a.is_none_or(|a| a.unsigned == 1 << (a.width - 1));
    if b.unsigned == 0 || (is_signed && b.signed() == -1 && may_be_least) {
        return Err(Undefined);
    }
    Ok(a.and_then(|a| {
        let (quotient, remainder) = match is_signed {
            true => (a.signed() / b.signed(), a.signed() % b.signed()),
            false => ((a.unsigned / b.unsigned) as i128, (a.unsigned % b.unsigned) as i128),
        };
        let result = if matches!(opcode, Opcode::SDiv | Opcode::UDiv) { quotient } else { remainder };
        (!is_exact || remainder == 0).then(|| Bits::new(result, b.width))
    }))
}

fn compare(predicate: IntPredicate, a: Bits, b: Bits) -> bool {
    match predicate {
        IntPredicate::EQ => a == b,
        IntPredicate::NE => a != b,
        IntPredicate::SLT => a.signed() < b.signed(),
        IntPredicate::SLE => a.signed() <= b.signed(),
        IntPredicate::SGT => a.signed() > b.signed(),
        IntPredicate::SGE => a.signed() >= b.signed(),
        IntPredicate::ULT => a.unsigned < b.unsigned,
        IntPredicate::ULE => a.unsigned <= b.unsigned,
        IntPredicate::UGT => a.unsigned > b.unsigned,
        IntPredicate::UGE => a.unsigned >= b.unsigned,
    }
}

/// An operation that is poison if an operand is. A lone operand comes twice.
fn strict_operation(inst: Inst) -> Box<dyn Fn(Bits, Bits) -> Option<i128>> {
    let (nsw, nuw, width) = (inst.has_nsw(), inst.has_nuw(), width(inst.ty()));
    let (exact, disjoint, nneg, same_sign) =
        (inst.is_exact(), inst.is_disjoint(), inst.is_nneg(), inst.has_same_sign());
    // The wrapped result, unless a flag forbids it to differ from the true one.
    let checked = move |wrapped: i128, signed: Option<i128>, unsigned: Option<u128>| {
        let bits = Bits::new(wrapped, width);
        ((!nsw || signed == Some(bits.signed())) && (!nuw || unsigned == Some(bits.unsigned))).then_some(wrapped)
    };
    let arithmetic = |signed: fn(i128, i128) -> (i128, bool), unsigned: fn(u128, u128) -> Option<u128>| {
        Box::new(move |a: Bits, b: Bits| {
            let (result, overflows) = signed(a.signed(), b.signed());
            checked(result, (!overflows).then_some(result), unsigned(a.unsigned, b.unsigned))
        })
    };
    let shift = move |b: Bits| u32::try_from(b.unsigned).ok().filter(|&by| by < width);
    let right = move |a: Bits, b: Bits| shift(b).filter(|&by| !exact || a.unsigned.trailing_zeros() >= by);
    match inst.opcode() {
        Opcode::Add => arithmetic(i128::overflowing_add, u128::checked_add),
        Opcode::Sub => arithmetic(i128::overflowing_sub, u128::checked_sub),
        Opcode::Mul => arithmetic(i128::overflowing_mul, u128::checked_mul),
        Opcode::Shl => Box::new(move |a, b| {
            let by = shift(b)?;
            checked(a.signed() << by, a.signed().checked_mul(1 << by), a.unsigned.checked_mul(1 << by))
        }),
        Opcode::LShr => Box::new(move |a, b| Some((a.unsigned >> right(a, b)?) as i128)),
        Opcode::AShr => Box::new(move |a, b| Some(a.signed() >> right(a, b)?)),
        Opcode::And => Box::new(|a, b| Some(a.signed() & b.signed())),
        Opcode::Or => {
            Box::new(move |a, b| (!disjoint || a.unsigned & b.unsigned == 0).then(|| a.signed() | b.signed()))
        }
        Opcode::Xor => Box::new(|a, b| Some(a.signed() ^ b.signed())),
        Opcode::Trunc => Box::new(move |a, _| checked(a.signed(), Some(a.signed()), Some(a.unsigned))),
        Opcode::SExt => Box::new(|a, _| Some(a.signed())),
        Opcode::ZExt => Box::new(move |a, _| (!nneg || a.signed() >= 0).then_some(a.unsigned as i128)),
        Opcode::ICmp => {
            let predicate = inst.int_predicate().unwrap();
            Box::new(move |a, b| {
                (!same_sign || (a.signed() < 0) == (b.signed() < 0)).then(|| compare(predicate, a, b).into())
            })
        }
        _ => match inst.intrinsic_name().unwrap_or_default().split('.').nth(1) {
            Some("smin") => Box::new(|a, b| Some(a.signed().min(b.signed()))),
            Some("smax") => Box::new(|a, b| Some(a.signed().max(b.signed()))),
            Some("umin") => Box::new(|a, b| Some(a.unsigned.min(b.unsigned) as i128)),
            Some("umax") => Box::new(|a, b| Some(a.unsigned.max(b.unsigned) as i128)),
            Some("usub") => Box::new(|a, b| Some(a.unsigned.saturating_sub(b.unsigned) as i128)),
            Some("uadd") => Box::new(move |a, b| Some((a.unsigned + b.unsigned).min((1 << width) - 1) as i128)),
            Some("ctpop") => Box::new(|a, _| Some(a.unsigned.count_ones().into())),
            Some("abs") => Box::new(move |a, least_is_poison| {
                (least_is_poison.unsigned == 0 || a.unsigned != 1 << (width - 1)).then(|| a.signed().wrapping_abs())
            }),
            _ => panic!("the interpreter does not know {inst}"),
        },
    }
}
