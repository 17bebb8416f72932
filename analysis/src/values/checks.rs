//! Checks that are not affine, as needs under which they pass.
//!
//! ```text
//! if (i * m + j >= size) throw ...;       needs: 0 <= i*m + j,  0 <= size - i*m - j - 1
//! ```
//!
//! No set says when such a check fails, but the model does not have to know: a condition that is sufficient for it
//! to pass will do. Whenever the guard cannot establish that condition, the original loops run with their checks.

use super::state::{Limited, Values};
use super::symbolic::{Answer, Condition, Need, Poly, Symbolic, width};
use crate::region::{is_cold, reports_failure};
use crate::rejection::Cause;
use itertools::Itertools;
use polly_isl::Set;
use polly_llvm::{Block, Inst, IntPredicate, Opcode, TypeKind, Value};
use std::cmp::Reverse;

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
    pub(crate) fn failure(&mut self, from: Block, to: Block) -> Answer<Condition> {
        let exact = self.branch(from, to);
        let end = from.terminator().filter(|end| end.opcode() == Opcode::Br);
        let Some((end, tested)) = end.and_then(|end| Some((end, end.condition()?))) else { return exact };
        match exact {
            Ok(exact) if self.is_failure(to) => {
                Ok(Condition { needs: [exact.needs, self.length_is_natural(tested, from)].concat(), ..exact })
            }
            Ok(exact) => Ok(exact),
            Err(cause) => {
                let passes = self.surely(tested, end.successors()[0] != to, from, MAX_LEVELS);
                passes.map(Condition::negated).or(Err(cause))
            }
        }
    }

    fn is_failure(&self, block: Block) -> bool {
        !self.region.blocks.contains(&block) && (is_cold(block, 4) || reports_failure(block))
    }

    /// LLVM turns `i < length` into `i != length`, which a negative length would pass too. Ruling that out spares
    /// every later stage a second case.
    fn length_is_natural(&mut self, tested: Value, at: Block) -> Vec<Need> {
        let is_equality = |compare: &Inst| matches!(compare.int_predicate(), Some(IntPredicate::EQ | IntPredicate::NE));
        let Some(compare) = self.definition_around(tested, at).filter(is_equality) else { return Vec::new() };
        let sides = compare.operands().into_iter().filter_map(|side| self.value(side, at).ok()).collect_vec();
        let steady = sides.into_iter().filter(|side| self.depth(&side.poly) == 0).exactly_one().ok();
        let length = steady.filter(|side| side.base.is_none() && side.poly.as_constant().is_none());
        length.map(|length| Need { poly: length.poly, range: (0, i128::MAX) }).into_iter().collect()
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
        let is_signed = matches!(predicate, SLT | SLE | SGT | SGE);
        let sides = [0, 1].map(|index| {
            self.operand_of_check(compare.operand(index), at, MAX_LEVELS).map(|side| read(side, is_signed, bits))
        });
        // Which side must be the larger one, and by how much.
        let (larger, gap) = match (predicate, wanted) {
            (SLT | ULT, true) | (SGE | UGE, false) => (1, 1),
            (SLE | ULE, true) | (SGT | UGT, false) => (1, 0),
            (SGT | UGT, true) | (SLE | ULE, false) => (0, 1),
            (SGE | UGE, true) | (SLT | ULT, false) => (0, 0),
            (EQ, true) | (NE, false) => {
                let [a, b] = sides;
                let (a, b) = (a?, b?);
                return Ok([ordered(&a, &b, 0)?, ordered(&b, &a, 0)?].concat());
            }
            // LLVM turns `j < room` into `j != room`. The room is what is loaded, what shrinks, or the steadier side.
            (NE, true) | (EQ, false) => {
                let is_like_room = |side: &Answer<Symbolic>| {
                    side.as_ref().map_or((true, false, Reverse(0)), |side| {
                        let shrinks = side.poly.leading_term().is_some_and(|(_, scale)| scale < 0);
                        (false, shrinks, Reverse(self.depth(&side.poly)))
                    })
                };
                (usize::from(is_like_room(&sides[1]) >= is_like_room(&sides[0])), 1)
            }
        };
        let (index, length) = (sides[1 - larger].clone()?, compare.operand(larger));
        match &sides[larger] {
            Ok(limit) => ordered(&index, limit, gap),
            Err(_) if self.is_length(length, at) => {
                let least = index.poly.plus(&Poly::constant(gap));
                self.limited.push(Limited { block: at, compare, length, least });
                ordered(&Symbolic::default(), &index, 0)
            }
            Err(cause) => Err(cause.clone()),
        }
    }

    /// Whether `limit` may be a length in memory: the source is sure to look at it, and stops if it is too small.
    fn is_length(&mut self, limit: Value, at: Block) -> bool {
        at.successors().into_iter().any(|next| self.is_failure(next))
            && matches!(limit.ty().kind(), TypeKind::Int(_))
            && self.hoist_loads
            && self.controller(at).is_none()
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
                let needs =
                    if name.ends_with("min") { ordered(&steady, &other, 0) } else { ordered(&other, &steady, 0) };
                wrapped(steady.poly, &needs?)
            }
            _ => return Err(Cause::NonLinear),
        })
    }
}
