//! Checks that are not affine, as needs under which they pass.
//!
//! ```text
//! if (i * m + j >= size) throw ...;       needs: 0 <= i*m + j,  0 <= size - i*m - j - 1
//! ```
//!
//! No set says when such a check fails, but the model does not have to know: a condition that is sufficient for it
//! to pass will do. Whenever the guard cannot establish that condition, the original loops run with their checks.

use super::{Answer, Condition, Need, Poly, Symbolic, Values, width};
use crate::rejection::Cause;
use polly_isl::Set;
use polly_llvm::{Block, Inst, IntPredicate, Opcode, Value};

/// How many operations deep a check is taken apart.
const MAX_LEVELS: u32 = 8;

/// The need that `low + gap <= high`, with all that the two need themselves.
fn ordered(low: &Symbolic, high: &Symbolic, gap: i128) -> Answer<Vec<Need>> {
    let slack = high.poly.minus(&low.poly).minus(&Poly::constant(gap));
    if slack.terms().any(|(_, coefficient)| i64::try_from(coefficient).is_err()) {
        return Err(Cause::Complex);
    }
    Ok([&low.needs[..], &high.needs, &[Need { poly: slack, range: (0, i128::MAX) }]].concat())
}

fn read(value: Symbolic, is_signed: bool, bits: u32) -> Symbolic {
    if is_signed { value.signed(bits) } else { value.unsigned(bits) }
}

impl Values<'_> {
    /// Where the terminator of `from` may take the side exit `to`, given the answer's needs.
    pub(super) fn failure(&mut self, from: Block, to: Block) -> Answer<Condition> {
        let exact = self.branch(from, to);
        let end = from.terminator().filter(|end| end.opcode() == Opcode::Br && exact.is_err());
        let Some((end, tested)) = end.and_then(|end| Some((end, end.condition()?))) else { return exact };
        self.surely(tested, end.successors()[0] != to, from, MAX_LEVELS).map(Condition::negated).or(exact)
    }

    /// Iterations in which `tested` is sure to equal `wanted`.
    fn surely(&mut self, tested: Value, wanted: bool, at: Block, levels: u32) -> Answer<Condition> {
        let cause = match self.condition(tested, at) {
            Ok(exact) => return Ok(if wanted { exact } else { exact.negated() }),
            Err(cause) => cause,
        };
        let Some(inst) = self.definition_around(tested, at).filter(|_| levels > 0) else { return Err(cause) };
        let is_constant = |index: usize, value: bool| inst.operand(index).as_const_int() == Some(-i128::from(value));
        let mut part = |index: usize, wanted: bool| self.surely(inst.operand(index), wanted, at, levels - 1);
        let (second, is_and) = match inst.opcode() {
            Opcode::ICmp => {
                let needs = self.comparison_needs(inst, wanted, at)?;
                return Ok(Condition { set: Set::universe(self.region.depth(at)), needs });
            }
            Opcode::Freeze => return part(0, wanted),
            Opcode::Xor if is_constant(1, true) => return part(0, !wanted),
            Opcode::And => (1, true),
            Opcode::Or => (1, false),
            Opcode::Select if is_constant(2, false) => (1, true),
            Opcode::Select if is_constant(1, true) => (2, false),
            _ => return Err(cause),
        };
        let combine = if is_and == wanted { Set::intersect } else { Set::union };
        Ok(part(0, wanted)?.combined(&part(second, wanted)?, combine))
    }

    /// The instruction behind `value`, unless it lies in a loop that has ended at `at`.
    fn definition_around(&self, value: Value, at: Block) -> Option<Inst> {
        let region = self.region;
        region.definition(value).filter(|inst| region.shared_depth(inst.block(), at) == region.depth(inst.block()))
    }

    fn comparison_needs(&mut self, compare: Inst, wanted: bool, at: Block) -> Answer<Vec<Need>> {
        use IntPredicate::*;
        let (bits, predicate) = (width(compare.operand(0).ty())?, compare.int_predicate().ok_or(Cause::Type)?);
        let mut operand = |index| {
            let value = self.operand_of_check(compare.operand(index), at, MAX_LEVELS)?;
            Ok::<_, Cause>(read(value, matches!(predicate, SLT | SLE | SGT | SGE), bits))
        };
        let (a, b) = (operand(0)?, operand(1)?);
        match (predicate, wanted) {
            (SLT | ULT, true) | (SGE | UGE, false) => ordered(&a, &b, 1),
            (SLE | ULE, true) | (SGT | UGT, false) => ordered(&a, &b, 0),
            (SGT | UGT, true) | (SLE | ULE, false) => ordered(&b, &a, 1),
            (SGE | UGE, true) | (SLT | ULT, false) => ordered(&b, &a, 0),
            (EQ, true) | (NE, false) => Ok([ordered(&a, &b, 0)?, ordered(&b, &a, 0)?].concat()),
            // LLVM turns `j < room` into `j != room`: the side with a length in it is the larger one.
            (NE, true) | (EQ, false) => {
                let shrinks = |value: &Symbolic| value.poly.leading_term().is_some_and(|(_, scale)| scale < 0);
                let b_is_larger = shrinks(&b) || (!shrinks(&a) && self.depth(&a.poly) >= self.depth(&b.poly));
                if b_is_larger { ordered(&a, &b, 1) } else { ordered(&b, &a, 1) }
            }
        }
    }

    /// Like [`Values::value`], but also reads the trip counts by which LLVM restates a check. In those, such as
    /// `umin(umax(size, i*m) - i*m, m - 1)`, the steadier operand of each choice wins unless the check fails.
    fn operand_of_check(&mut self, value: Value, at: Block, levels: u32) -> Answer<Symbolic> {
        let inst = match (self.value(value, at), self.definition_around(value, at)) {
            (Err(Cause::NonLinear), Some(inst)) if levels > 0 => inst,
            (answer, _) => return answer.and_then(|answer| self.address(answer)),
        };
        let (bits, name) = (width(value.ty())?, inst.intrinsic_name());
        let mut operand = |index| self.operand_of_check(inst.operand(index), at, levels - 1);
        let wrapped = |poly, needs: &[Need]| Symbolic { poly, ..Default::default() }.needing(needs);
        Ok(match (inst.opcode(), name.as_deref()) {
            (Opcode::Freeze, _) => Symbolic { is_exact: false, ..operand(0)? },
            (Opcode::ZExt, _) => operand(0)?.unsigned(width(inst.operand(0).ty())?),
            (opcode @ (Opcode::Add | Opcode::Sub), _) => {
                let (a, b) = (operand(0)?, operand(1)?);
                let sign = if opcode == Opcode::Add { 1 } else { -1 };
                wrapped(a.poly.plus(&b.poly.scale(sign)), &[a.needs, b.needs].concat())
            }
            (_, Some("llvm.usub.sat")) => {
                let (a, b) = (operand(0)?.unsigned(bits), operand(1)?.unsigned(bits));
                wrapped(a.poly.minus(&b.poly), &ordered(&b, &a, 0)?)
            }
            (_, Some(name @ ("llvm.umin" | "llvm.umax" | "llvm.smin" | "llvm.smax"))) => {
                let is_signed = name.starts_with("llvm.s");
                let (a, b) = (read(operand(0)?, is_signed, bits), read(operand(1)?, is_signed, bits));
                let (steady, other) = if self.depth(&a.poly) <= self.depth(&b.poly) { (a, b) } else { (b, a) };
                let needs = if name.ends_with("min") { ordered(&steady, &other, 0) } else { ordered(&other, &steady, 0) };
                wrapped(steady.poly, &needs?)
            }
            _ => return Err(Cause::NonLinear),
        })
    }
}
