//! The meaning of each integer and pointer instruction.

use super::state::Values;
use super::symbolic::{Answer, Atom, Pointer, Poly, Symbolic, as_invariant, varies, width};
use crate::rejection::{Cause, operation_name};
use polly_isl::PwAff;
use polly_llvm::{Block, Inst, Opcode, TypeKind, Value};
use polly_polyhedral::model::PARAM_LIMIT;

const MAX_DEGREE: usize = 6;
const MAX_TERMS: usize = 48;
/// A mask or shift that keeps at least this many bits is taken to keep the whole value.
const WIDE_BITS: u32 = 24;

/// The result of an operation in a type of `bits` bits. An inexact one has its coefficients reduced.
fn result(poly: Poly, is_exact: bool, bits: u32, operands: &[&Symbolic]) -> Answer<Symbolic> {
    let reduce = |coefficient: i128| (coefficient << (128 - bits)) >> (128 - bits);
    let is_exact = is_exact && poly.terms().all(|(_, coefficient)| i64::try_from(coefficient).is_ok());
    let poly = if is_exact { poly } else { poly.map_terms(|_, coefficient| reduce(coefficient)) };
    if poly.terms().any(|(atoms, _)| atoms.iter().filter(|&&atom| varies(&[atom])).count() > 1) {
        return Err(Cause::NonLinear);
    }
    if poly.degree() > MAX_DEGREE || poly.terms().count() > MAX_TERMS {
        return Err(Cause::Complex);
    }
    let is_exact = is_exact || poly.as_constant().is_some();
    Ok(operands
        .iter()
        .fold(Symbolic { poly, is_exact, ..Default::default() }, |all, operand| all.needing(&operand.needs)))
}

impl Values<'_> {
    pub(super) fn translate(&mut self, value: Value) -> Answer<Symbolic> {
        let bits = width(value.ty())?;
        if let Some(constant) = value.as_const_int() {
            return Ok(Symbolic::exactly(Poly::constant(constant)));
        }
        let inside = self.region.definition(value);
        if let Some(phi) = inside.filter(|inst| inst.opcode() == Opcode::Phi) {
            return self.phi(phi);
        }
        let at = inside.map_or(self.region.preheader, Inst::block);
        let polynomial = self.polynomial(value, bits, at);
        if let Some(Ok(symbolic)) = polynomial {
            return Ok(symbolic);
        }
        // Whatever does not change is a parameter, however it is computed.
        if self.is_invariant(value) {
            return self.opaque(value);
        }
        polynomial.unwrap_or_else(|| self.piecewise(inside.ok_or(Cause::Type)?, bits))
    }

    /// `None` if the operation is not one that keeps polynomials.
    fn polynomial(&mut self, value: Value, bits: u32, at: Block) -> Option<Answer<Symbolic>> {
        if let Some(gep) = value.gep_parts(self.module) {
            let base = self.value(gep.base, at);
            return Some(base.and_then(|base| {
                let mut sum = result(base.poly.plus(&Poly::constant(gep.constant.into())), false, 64, &[&base])?;
                for (index, scale) in gep.terms {
                    let (bits, index) = (width(index.ty())?, self.value(index, at)?);
                    let index = if bits < 64 { index.signed(bits) } else { index };
                    sum = result(sum.poly.plus(&index.poly.scale(scale.into())), false, 64, &[&sum, &index])?;
                }
                Ok(Symbolic { base: base.base, ..sum })
            }));
        }
        let inst = value.as_inst()?;
        if inst.opcode() == Opcode::Mul {
            return Some(self.factor(inst.operand(0), at).and_then(|a| {
                let b = self.factor(inst.operand(1), at)?;
                result(a.poly.times(&b.poly), inst.has_nsw() && a.is_exact && b.is_exact, bits, &[&a, &b])
            }));
        }
        let from = || width(inst.operand(0).ty());
        let mut operand = |index: usize| self.value(inst.operand(index), at);
        let mut binary = |no_wrap: bool, combine: &dyn Fn(&Poly, &Poly) -> Poly| {
            let (a, b) = (operand(0)?, operand(1)?);
            result(combine(&a.poly, &b.poly), no_wrap && a.is_exact && b.is_exact, bits, &[&a, &b])
        };
        let constant = || inst.operand(1).as_const_int();
        Some(match inst.opcode() {
            Opcode::Add => binary(inst.has_nsw(), &Poly::plus),
            Opcode::Or if inst.is_disjoint() => binary(true, &Poly::plus),
            Opcode::Sub => binary(inst.has_nsw(), &Poly::minus),
            Opcode::Xor if constant() == Some(-1) && bits > 1 => binary(true, &|a, minus_one| minus_one.minus(a)),
            Opcode::Shl => {
                let shift = constant().filter(|shift| (0..i128::from(bits.min(63))).contains(shift))?;
                binary(inst.has_nsw(), &|a, _| a.scale(1 << shift))
            }
            Opcode::SExt if from().ok()? > 1 => from().and_then(|from| Ok(operand(0)?.signed(from))),
            Opcode::ZExt if inst.is_nneg() => from().and_then(|from| Ok(operand(0)?.signed(from))),
            // The top bit of an unchanging byte or short is too often set to assume otherwise.
            Opcode::ZExt if from().ok()? >= 32 => from().and_then(|from| Ok(operand(0)?.unsigned(from))),
            Opcode::Trunc if bits >= 32 => {
                operand(0).and_then(|a| result(a.poly.clone(), a.is_exact && inst.has_nsw(), bits, &[&a]))
            }
            Opcode::PtrToInt if bits == 64 => operand(0).and_then(|pointer| self.address(pointer)),
            // Poison may be frozen to any value, so also to the wrapped one. Outside, the choice has been made.
            Opcode::Freeze if self.region.definition(value).is_some() && !self.is_invariant(value) => {
                self.value(inst.operand(0), at).map(|a| Symbolic { is_exact: false, ..a })
            }
            Opcode::Phi => return self.outer_recurrence(inst),
            _ => return None,
        })
    }

    /// An operand of a product. A sum of several parameters becomes one, or strides would grow to dozens of terms.
    fn factor(&mut self, value: Value, at: Block) -> Answer<Symbolic> {
        let factor = self.value(value, at)?;
        match as_invariant(&factor.poly).filter(|sum| sum.terms().filter(|(params, _)| !params.is_empty()).count() > 1)
        {
            Some(sum) => Ok(Symbolic { poly: self.named(&sum), ..factor }),
            None => Ok(factor),
        }
    }

    /// A pointer as a number.
    pub(super) fn address(&mut self, pointer: Symbolic) -> Answer<Symbolic> {
        match pointer.base {
            Some(Pointer::Param(base)) => {
                result(pointer.poly.plus(&Poly::atom(Atom::Param(base))), false, 64, &[&pointer])
            }
            Some(Pointer::Row { load, .. }) => Err(Cause::Load(load)),
            None => Ok(pointer),
        }
    }

    /// An operation on values that vary, whose result is no polynomial of its operands.
    fn piecewise(&mut self, inst: Inst, bits: u32) -> Answer<Symbolic> {
        let (at, unknown) = (inst.block(), || Cause::Operation(operation_name(inst)));
        let depth = self.region.depth(at);
        if inst.opcode() == Opcode::Load {
            return self.row(inst);
        }
        if matches!(inst.opcode(), Opcode::FPToSI | Opcode::FPToUI) {
            return Err(Cause::Float(inst));
        }
        if bits == 1 {
            let condition = self.condition(inst.value(), at)?;
            return Ok(Symbolic::exactly(self.piece(&condition.set.indicator().neg())?).needing(&condition.needs));
        }
        if inst.opcode() == Opcode::Select {
            let condition = self.condition(inst.operand(0), at).map_err(|_| Cause::Branch(Some(inst)))?;
            let cases =
                [(condition.set.clone(), inst.operand(1), at), (condition.set.complement(), inst.operand(2), at)];
            return Ok(self.cases(&cases, depth)?.needing(&condition.needs));
        }
        let first = self.value(inst.operands().first().copied().ok_or_else(unknown)?, at)?;
        let constant = || inst.operands().get(1).and_then(|second| second.as_const_int()).ok_or(Cause::NonLinear);
        let positive = || constant().and_then(|value| if value > 0 { Ok(value) } else { Err(unknown()) });
        let power =
            || constant().and_then(|shift| if (0..62).contains(&shift) { Ok(1 << shift) } else { Err(unknown()) });
        let remainder = |dividend: &Symbolic, quotient: Symbolic, divisor: i128| {
            result(dividend.poly.minus(&quotient.poly.scale(divisor)), true, bits, &[&quotient])
        };
        match inst.opcode() {
            Opcode::SExt => Ok(first.signed(1)),
            Opcode::ZExt if inst.operand(0).ty().kind() == TypeKind::Int(1) => {
                result(first.poly.scale(-1), true, bits, &[&first])
            }
            Opcode::ZExt => Ok(first.unsigned(width(inst.operand(0).ty())?)),
            Opcode::Trunc => result(first.poly.clone(), false, bits, &[&first]),
            Opcode::AShr => self.floor_quotient(first.signed(bits), power()?, depth),
            Opcode::LShr if power()? > 1 => self.floor_quotient(first.unsigned(bits), power()?, depth),
            Opcode::UDiv if positive()? > 1 => self.floor_quotient(first.unsigned(bits), positive()?, depth),
            Opcode::URem => {
                let dividend = first.unsigned(bits);
                remainder(&dividend, self.floor_quotient(dividend.clone(), positive()?, depth)?, positive()?)
            }
            Opcode::SDiv | Opcode::SRem if constant()?.abs() > 1 => {
                let (dividend, divisor) = (first.signed(bits), constant()?);
                let truncated = self.affine(&dividend.poly, depth)?.tdiv_q(&PwAff::constant(depth, divisor.abs()));
                let quotient =
                    Symbolic::exactly(self.piece(&truncated)?.scale(divisor.signum())).needing(&dividend.needs);
                if inst.opcode() == Opcode::SDiv { Ok(quotient) } else { remainder(&dividend, quotient, divisor) }
            }
            Opcode::And => self.masked(first, constant().map_err(|_| unknown())?, bits, depth).ok_or_else(unknown)?,
            Opcode::Call => self.min_max(inst, first, bits).ok_or_else(unknown)?,
            _ => Err(unknown()),
        }
    }

    fn floor_quotient(&mut self, dividend: Symbolic, divisor: i128, depth: usize) -> Answer<Symbolic> {
        let divides = |coefficient: i128| coefficient % divisor == 0;
        let whole =
            dividend.poly.map_terms(|_, coefficient| if divides(coefficient) { coefficient / divisor } else { 0 });
        let rest = dividend.poly.minus(&whole.scale(divisor));
        // Fortran divides `stride * i` by the element's size: take the stride to be a multiple of it.
        let stride = rest.terms().find(|(atoms, _)| atoms.len() > 1).map(|(atoms, _)| atoms[0]);
        let quotient = match stride {
            _ if rest.is_zero() => rest,
            Some(stride @ Atom::Param(param))
                if rest.terms().all(|(atoms, _)| atoms.iter().filter(|&&a| a == stride).count() == 1) =>
            {
                let part = Atom::Param(self.quotient(param, divisor as i64));
                rest.substitute(|atom| Some(Poly::atom(if atom == stride { part } else { atom })))
                    .ok_or(Cause::NonLinear)?
            }
            _ => {
                let function = self.affine(&rest, depth)?;
                self.piece(&function.floor_div(divisor))?
            }
        };
        Ok(Symbolic { poly: whole.plus(&quotient), ..dividend })
    }

    /// `value & mask`, if the mask is one run of ones.
    fn masked(&mut self, value: Symbolic, mask: i128, bits: u32, depth: usize) -> Option<Answer<Symbolic>> {
        let mask = mask.rem_euclid(1 << bits);
        let (low, high) = (mask.trailing_zeros(), 128 - mask.leading_zeros());
        (mask != 0 && mask == (1 << high) - (1 << low) && low < WIDE_BITS).then(|| {
            let mut below = |value: &Symbolic, bit: u32| match bit {
                0 => Ok(Poly::default()),
                _ => self
                    .floor_quotient(value.clone(), 1 << bit, depth)
                    .map(|q| value.poly.minus(&q.poly.scale(1 << bit))),
            };
            let (value, kept, is_exact) = match high {
                _ if high == bits => (value.clone(), value.poly, value.is_exact),
                WIDE_BITS.. => (value.clone().within((0, (1 << high) - 1)), value.poly, true),
                _ => (value.clone(), below(&value, high)?, true),
            };
            result(kept.minus(&below(&value, low)?), is_exact, bits, &[&value])
        })
    }

    fn min_max(&mut self, call: Inst, first: Symbolic, bits: u32) -> Option<Answer<Symbolic>> {
        let (name, depth) = (call.intrinsic_name()?, self.region.depth(call.block()));
        let (is_signed, combine): (bool, fn(&PwAff, &PwAff) -> PwAff) = match name.as_str() {
            "llvm.smin" => (true, PwAff::min),
            "llvm.smax" => (true, PwAff::max),
            "llvm.umin" => (false, PwAff::min),
            "llvm.umax" => (false, PwAff::max),
            "llvm.usub.sat" => (false, |a, b| a.max(b).sub(b)),
            "llvm.abs" => (true, |a, _| a.max(&a.neg())),
            _ => return None,
        };
        let read = |value: Symbolic| if is_signed { value.signed(bits) } else { value.unsigned(bits) };
        Some(self.value(call.operand(1), call.block()).and_then(|second| {
            let (a, b) = (read(first), read(second));
            let function = combine(&self.affine(&a.poly, depth)?, &self.affine(&b.poly, depth)?);
            result(self.piece(&function)?, is_signed && name != "llvm.abs", bits, &[&a, &b])
        }))
    }

    /// A value that is each of `cases` on its set, as seen from its block.
    pub(super) fn cases(&mut self, cases: &[(polly_isl::Set, Value, Block)], depth: usize) -> Answer<Symbolic> {
        let values: Vec<Symbolic> =
            cases.iter().map(|(_, value, at)| self.value(*value, *at)).collect::<Answer<_>>()?;
        if values.iter().any(|value| value.base != values[0].base || self.depth(&value.poly) > depth) {
            return Err(Cause::Branch(None));
        }
        // Where LLVM has put in what a branch tells it, as 0 for `i * n` if `i` is 0, one case still covers all.
        for general in &values {
            let mut covers = true;
            for ((set, _, at), value) in cases.iter().zip(&values) {
                let set = set.intersect(&self.started(*at)?.resized(depth));
                for (_, function) in self
                    .affine_terms(&general.poly.minus(&value.poly), depth)
                    .unwrap_or(vec![(Default::default(), PwAff::constant(depth, 1))])
                {
                    covers = covers && set.is_subset(&function.eq_set(&PwAff::constant(depth, 0)))?;
                }
            }
            if covers {
                return Ok(general.clone().standing_for(&values));
            }
        }
        // What the cases have in common may well be a product.
        let common = values[0].poly.filter(|atoms| {
            values.iter().all(|other| other.poly.coefficient(atoms) == values[0].poly.coefficient(atoms))
        });
        let mut function = PwAff::constant(depth, 0).intersect_domain(&polly_isl::Set::empty(depth));
        for ((set, ..), value) in cases.iter().zip(&values) {
            function = function.union_add(&self.affine(&value.poly.minus(&common), depth)?.intersect_domain(set));
        }
        // A function must be defined everywhere, even where its block never runs.
        let everywhere =
            function.union_add(&PwAff::constant(depth, 0).intersect_domain(&function.domain().complement()));
        let poly = common.plus(&self.piece(&everywhere)?);
        Ok(Symbolic { poly, ..values[0].clone() }.standing_for(&values))
    }

    /// A pointer that is loaded from a table.
    fn row(&mut self, load: Inst) -> Answer<Symbolic> {
        let is_pointer = matches!(load.ty().kind(), TypeKind::Pointer { .. });
        if !self.hoist_loads && self.value(load.operand(0), load.block()).is_ok_and(|at| self.depth(&at.poly) == 0) {
            return Err(Cause::HoistingOff(load));
        }
        if !is_pointer || !load.is_simple() || self.controller(load.block()).is_some() {
            return Err(Cause::Load(load));
        }
        let entry = self.value(load.operand(0), load.block())?;
        let is_linear =
            entry.poly.terms().all(|(atoms, scale)| !varies(atoms) || (atoms.len() == 1 && scale.abs() < PARAM_LIMIT));
        match entry.base {
            Some(Pointer::Param(table)) if is_linear && self.depth(&entry.poly) > 0 => Ok(Symbolic {
                base: Some(Pointer::Row { table, entry: entry.poly, load }),
                needs: entry.needs,
                ..Default::default()
            }),
            _ => Err(Cause::Load(load)),
        }
    }
}
