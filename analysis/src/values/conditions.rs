//! Truth values as sets of iterations.

use super::state::Values;
use super::symbolic::{Answer, Condition, Symbolic, width};
use crate::rejection::{Cause, MAX_PIECES, operation_name};
use polly_isl::{PwAff, Set};
use polly_llvm::{Block, Inst, IntPredicate, Opcode, Value};

const MAX_FLAG_DEPTH: usize = 4;

/// Whether `value` is logic on comparisons of floats, which can say nothing about a bound or a subscript.
fn tests_only_floats(value: Value, depth: usize) -> bool {
    let Some(inst) = value.as_inst().filter(|_| depth > 0) else { return value.as_const_int().is_some() };
    match inst.opcode() {
        Opcode::FCmp => true,
        Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Select => {
            inst.operands().into_iter().all(|operand| tests_only_floats(operand, depth - 1))
        }
        _ => false,
    }
}

impl Condition {
    pub(super) fn combined(&self, other: &Condition, combine: impl Fn(&Set, &Set) -> Set) -> Condition {
        Condition { set: combine(&self.set, &other.set).coalesce(), needs: [&self.needs[..], &other.needs].concat() }
    }
}

impl Values<'_> {
    /// Where the `i1` value `value` is true, among the iterations of the loops around `at`.
    pub fn condition(&mut self, value: Value, at: Block) -> Answer<Condition> {
        let inside = self.region.definition(value);
        let home = inside.map_or(self.region.preheader, Inst::block);
        let condition = match self.conditions.get(&value) {
            Some(known) => known.clone(),
            None => {
                self.conditions.insert(value, Err(Cause::Carried(value)));
                let answer = self.nested(|values| values.translate_condition(value, home));
                self.conditions.insert(value, answer.clone());
                answer
            }
        }?;
        let (own, visible) = (self.region.depth(home), self.region.shared_depth(home, at));
        let needs_more = condition.needs.iter().any(|need| self.depth(&need.poly) > visible);
        if needs_more || condition.set.involves_dims(polly_isl::Dim::Out, visible, own - visible)? {
            return Err(Cause::AfterLoop);
        }
        Ok(Condition { set: condition.set.resized(visible).resized(self.region.depth(at)), ..condition })
    }

    fn translate_condition(&mut self, value: Value, at: Block) -> Answer<Condition> {
        // Taken apart, a test such as `beta != 0` of a complex number would split every domain under it in two.
        let is_one_flag = tests_only_floats(value, MAX_FLAG_DEPTH) && self.is_invariant(value);
        let structural =
            value.as_inst().filter(|_| !is_one_flag).ok_or(Cause::Type).and_then(|inst| self.logic(inst, at));
        let is_phi = value.as_inst().is_some_and(|inst| inst.opcode() == Opcode::Phi);
        let condition = match structural {
            Err(_) if is_phi || self.is_invariant(value) => {
                let number = self.value(value, at)?;
                {
                    // As a signed number, true is -1.
                    let (number, depth) = (number.signed(1), self.region.depth(at));
                    Condition {
                        set: self.affine(&number.poly, depth)?.lt_set(&PwAff::constant(depth, 0)),
                        needs: number.needs,
                    }
                }
            }
            other => other?,
        };
        if condition.set.piece_count()? > MAX_PIECES { Err(Cause::Complex) } else { Ok(condition) }
    }

    fn logic(&mut self, inst: Inst, at: Block) -> Answer<Condition> {
        let is_inside = self.region.definition(inst.value()).is_some();
        if inst.opcode() == Opcode::ICmp {
            return self.comparison(inst, at);
        }
        let mut operand = |index| self.condition(inst.operand(index), at);
        Ok(match inst.opcode() {
            Opcode::And => operand(0)?.combined(&operand(1)?, Set::intersect),
            Opcode::Or => operand(0)?.combined(&operand(1)?, Set::union),
            Opcode::Xor => operand(0)?.combined(&operand(1)?, |a, b| a.subtract(b).union(&b.subtract(a))),
            Opcode::Select => {
                let test = operand(0)?;
                let otherwise = operand(2)?.combined(&test, Set::subtract);
                test.combined(&operand(1)?, Set::intersect).combined(&otherwise, Set::union)
            }
            Opcode::Freeze if is_inside => operand(0)?,
            Opcode::Trunc if !self.is_invariant(inst.value()) => {
                let number = self.value(inst.operand(0), at)?;
                let function = self.affine(&number.poly, self.region.depth(at))?;
                Condition { set: function.ne_set(&function.floor_div(2).scale(2)), needs: number.needs }
            }
            Opcode::FCmp => return Err(Cause::Float(inst)),
            _ => return Err(Cause::Operation(operation_name(inst))),
        })
    }

    /// Two numbers are equal in their type if they are equal, provided that they are less than its range apart.
    pub(super) fn equality(&mut self, a: Symbolic, b: Symbolic, bits: u32, at: Block) -> Answer<Condition> {
        let mut difference = Symbolic { poly: a.poly.minus(&b.poly), ..a.clone() }.needing(&b.needs);
        if !(a.is_exact && b.is_exact) {
            difference = difference.within((1 - (1 << bits), (1 << bits) - 1));
        }
        let depth = self.region.depth(at);
        let set = self.affine(&difference.poly, depth)?.eq_set(&PwAff::constant(depth, 0));
        Ok(Condition { set, needs: difference.needs })
    }

    fn comparison(&mut self, compare: Inst, at: Block) -> Answer<Condition> {
        use IntPredicate::*;
        let bits = width(compare.operand(0).ty())?;
        let (mut a, mut b) = (self.value(compare.operand(0), at)?, self.value(compare.operand(1), at)?);
        let are_pointers = a.base.is_some();
        if a.base != b.base {
            // A test for null is better left whole: a tagged pointer would fail the limit on parameters.
            if compare.operands().iter().any(|operand| operand.is_null()) {
                return Err(Cause::Type);
            }
            (a, b) = (self.address(a)?, self.address(b)?);
        }
        let predicate = compare.int_predicate().ok_or(Cause::Type)?;
        // Everything else is `a < b`, with the operands swapped or the answer negated.
        let (swap, negate) = match predicate {
            EQ => return self.equality(a, b, bits, at),
            NE => return Ok(self.equality(a, b, bits, at)?.negated()),
            SLT | ULT => (false, false),
            SGT | UGT => (true, false),
            SGE | UGE => (false, true),
            SLE | ULE => (true, true),
        };
        let (a, b) = if swap { (b, a) } else { (a, b) };
        let (mut a, mut b) = (a.signed(bits), b.signed(bits));
        let depth = self.region.depth(at);
        let zero = PwAff::constant(depth, 0);
        let mut set = self.affine(&a.poly.minus(&b.poly), depth)?.lt_set(&zero);
        // No object lies across the middle or the end of the address space, so pointers compare as signed numbers.
        if matches!(predicate, ULT | UGT | UGE | ULE) && !compare.has_same_sign() && !are_pointers {
            // A negative number is a large one. The steadier side is taken not to be one, as in a range check.
            let a_is_steadier = (self.depth(&a.poly), a.poly.degree()) < (self.depth(&b.poly), b.poly.degree());
            let (steady, other) = if a_is_steadier { (&mut a, &b) } else { (&mut b, &a) };
            let other_is_large = self.affine(&other.poly, depth)?.lt_set(&zero);
            let steady_is_large = steady.poly.as_constant().is_some_and(|value| value < 0);
            if !steady_is_large {
                *steady = steady.clone().within((0, i64::MAX.into()));
            }
            set = match (a_is_steadier, steady_is_large) {
                (true, false) => set.union(&other_is_large),
                (true, true) => set.intersect(&other_is_large),
                (false, false) => set.subtract(&other_is_large),
                (false, true) => set.union(&other_is_large.complement()),
            };
        }
        let condition = Condition { set: set.coalesce(), needs: a.needing(&b.needs).needs };
        Ok(if negate { condition.negated() } else { condition })
    }
}

impl Condition {
    /// The other iterations, under the same needs.
    #[must_use]
    pub fn negated(self) -> Condition {
        Condition { set: self.set.complement(), ..self }
    }
}
