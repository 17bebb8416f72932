//! Phis: induction variables, and values that depend on the way by which a block was reached.
//!
//! A loop's counter goes up by one each iteration, but need not start at zero. It is made to equal the loop's main
//! induction variable, or its negation, so that a triangular nest keeps the coordinates that its author chose.

use super::state::Values;
use super::symbolic::{Answer, Atom, Pointer, Poly, Symbolic, as_invariant, width};
use crate::rejection::Cause;
use itertools::Itertools;
use polly_llvm::{Block, Inst, Opcode, Value};

/// A phi that is `start`, and grows by the sum of `value * factor` terms plus a constant in each iteration.
#[derive(Clone, Debug, Default)]
pub struct Step {
    pub terms: Vec<(Value, i64)>,
    pub constant: i128,
    /// No addition on the way wraps as a signed number.
    pub no_wrap: bool,
}

/// A phi that is `start + step * iteration`.
#[derive(Clone, Debug)]
pub struct Recurrence {
    /// The value on entry to the loop.
    pub start: Value,
    /// Does not change in the region. For a pointer, in bytes.
    pub step: Symbolic,
    no_wrap: bool,
}

/// How `value` is reached from `phi` by additions alone.
fn step_to(value: Value, phi: Inst, budget: u32) -> Option<Step> {
    if value == phi.value() {
        return Some(Step { no_wrap: true, ..Default::default() });
    }
    let (inst, budget) = (value.as_inst()?, budget.checked_sub(1)?);
    let plus = |from: Value, terms: &[(Value, i64)], constant: i128, no_wrap: bool| {
        let mut step = step_to(from, phi, budget)?;
        for &(term, factor) in terms {
            match term.as_const_int().filter(|_| width(term.ty()).is_ok()) {
                Some(known) => step.constant += known * i128::from(factor),
                None => step.terms.push((term, factor)),
            }
        }
        Some(Step { constant: step.constant + constant, no_wrap: step.no_wrap && no_wrap, ..step })
    };
    let sum = |no_wrap| {
        [(0, 1), (1, 0)].into_iter().find_map(|(a, b)| plus(inst.operand(a), &[(inst.operand(b), 1)], 0, no_wrap))
    };
    match inst.opcode() {
        Opcode::Add => sum(inst.has_nsw()),
        Opcode::Or if inst.is_disjoint() => sum(true),
        Opcode::Sub => plus(inst.operand(0), &[(inst.operand(1), -1)], 0, inst.has_nsw()),
        Opcode::GetElementPtr => {
            let gep = value.gep_parts(inst.block().function().module())?;
            plus(gep.base, &gep.terms, gep.constant.into(), false)
        }
        Opcode::Phi if inst.block() != phi.block() => {
            common_step(inst.incoming().into_iter().map(|(value, _)| value), phi, budget / 2)
        }
        _ => None,
    }
}

fn common_step(values: impl Iterator<Item = Value>, phi: Inst, budget: u32) -> Option<Step> {
    let steps: Vec<Step> = values.unique().map(|value| step_to(value, phi, budget)).collect::<Option<_>>()?;
    let first = steps.first()?;
    let agree = steps.iter().all(|step| (&step.terms, step.constant) == (&first.terms, first.constant));
    agree.then(|| Step { no_wrap: steps.iter().all(|step| step.no_wrap), ..first.clone() })
}

/// The start and step of a header's phi, given which blocks are in its loop.
pub(crate) fn start_and_step(phi: Inst, in_loop: impl Fn(Block) -> bool) -> Option<(Value, Step)> {
    const MAX_ADDITIONS: u32 = 8;
    let (again, first): (Vec<_>, Vec<_>) = phi.incoming().into_iter().partition(|(_, from)| in_loop(*from));
    let start = first.into_iter().map(|(value, _)| value).all_equal_value().ok()?;
    Some((start, common_step(again.into_iter().map(|(value, _)| value), phi, MAX_ADDITIONS)?))
}

impl Values<'_> {
    /// `phi` as an induction variable whose step is a polynomial in the parameters.
    pub fn recurrence(&mut self, phi: Inst) -> Answer<Recurrence> {
        let (header, bits) = (phi.block(), width(phi.ty())?);
        let in_loop = |block| self.region.nest(block).contains(&header);
        let (start, sum) = start_and_step(phi, in_loop)
            .filter(|_| self.region.is_header(header))
            .ok_or(Cause::Carried(phi.value()))?;
        let mut step = Symbolic::exactly(Poly::constant(sum.constant));
        for (term, factor) in sum.terms {
            if !self.is_invariant(term) {
                return Err(Cause::Carried(phi.value()));
            }
            let (own_bits, term) = (width(term.ty())?, self.value(term, header)?);
            let term = if own_bits < bits { term.signed(own_bits) } else { term };
            step = Symbolic {
                poly: step.poly.plus(&term.poly.scale(factor.into())),
                is_exact: step.is_exact && term.is_exact,
                ..step
            }
            .needing(&term.needs);
        }
        let is_small = step.poly.terms().all(|(_, coefficient)| i64::try_from(coefficient).is_ok());
        as_invariant(&step.poly).filter(|_| is_small).ok_or(Cause::Carried(phi.value()))?;
        Ok(Recurrence { start, no_wrap: sum.no_wrap && step.is_exact, step })
    }

    /// The first value of a loop's counter, and the phi that the counter follows with whether that counts up.
    pub fn origin(&mut self, header: Block) -> (Poly, Option<(Inst, bool)>) {
        if let Some(known) = self.origins.get(&header) {
            return known.clone();
        }
        let entering = self.region.entering(header);
        let in_loop = |block| self.region.nest(block).contains(&header);
        let units = header.phis().into_iter().filter_map(|phi| {
            let (start, step) = start_and_step(phi, in_loop)?;
            (step.terms.is_empty() && step.constant.abs() == 1).then_some((phi, start, step.constant == 1))
        });
        // A variable that only counts the iterations, or only starts an inner loop, has few other users.
        let uses = |phi: Inst| {
            phi.value().users().iter().filter(|user| !matches!(user.opcode(), Opcode::ICmp | Opcode::Phi)).count()
        };
        let ranked = units.sorted_by_key(|&(phi, _, rises)| std::cmp::Reverse((uses(phi), rises))).collect_vec();
        let origin = ranked.into_iter().find_map(|(phi, start, rises)| {
            let start =
                self.value(start, entering).ok().filter(|start| start.base.is_none() && start.poly.degree() <= 1)?;
            Some((start.poly.scale(if rises { 1 } else { -1 }), Some((phi, rises))))
        });
        self.origins.entry(header).or_insert(origin.unwrap_or_default()).clone()
    }

    /// The number of iterations that the loop with this header has finished.
    pub fn iteration(&mut self, header: Block) -> Poly {
        Poly::atom(Atom::Counter(self.region.depth(header) - 1)).minus(&self.origin(header).0)
    }

    pub(super) fn phi(&mut self, phi: Inst) -> Answer<Symbolic> {
        let block = phi.block();
        if self.is_invariant(phi.value()) {
            return self.invariant_phi(phi);
        }
        if self.region.is_header(block) {
            let Ok(recurrence) = self.recurrence(phi) else { return self.delayed(phi) };
            let start = self.value(recurrence.start, self.region.entering(block))?;
            let poly = start.poly.plus(&recurrence.step.poly.times(&self.iteration(block)));
            if poly.terms().any(|(_, coefficient)| i64::try_from(coefficient).is_err()) {
                return Err(Cause::Complex);
            }
            return Ok(Symbolic { poly, is_exact: start.is_exact && recurrence.no_wrap, ..start }
                .needing(&recurrence.step.needs));
        }
        let incoming = self.region.incoming(phi);
        let values: Vec<Symbolic> =
            incoming.iter().map(|(value, _)| self.value(*value, block)).collect::<Answer<_>>()?;
        if values.iter().map(|value| (&value.base, &value.poly)).all_equal() {
            return Ok(values[0].clone().standing_for(&values));
        }
        let mut cases = Vec::new();
        for (value, from) in incoming {
            if !self.is_affine_edge(from, block) {
                return Err(Cause::Branch(Some(phi)));
            }
            cases.push((self.edge_path(from, block, self.region.depth(block))?, value, block));
        }
        self.cases(&cases, self.region.depth(block))
    }

    /// What a value of `block` is left as when all but the `kept` outermost loops around it have ended.
    pub(super) fn after_loops(&mut self, mut value: Symbolic, block: Block, kept: usize) -> Answer<Symbolic> {
        if matches!(value.base, Some(Pointer::Row { .. })) {
            return Err(Cause::AfterLoop);
        }
        for (depth, &header) in self.region.nest(block).iter().enumerate().skip(kept).rev() {
            let last = self.last_iteration(header)?;
            let at_last = |poly: &Poly| {
                let replace = |atom| match atom {
                    Atom::Counter(own) if own == depth => Some(last.clone()),
                    _ => (self.depth(&Poly::atom(atom)) <= depth).then(|| Poly::atom(atom)),
                };
                poly.substitute(replace).ok_or(Cause::AfterLoop)
            };
            value.poly = at_last(&value.poly)?;
            for need in &mut value.needs {
                need.poly = at_last(&need.poly)?;
            }
        }
        Ok(value)
    }

    /// A phi that holds what an induction variable was one iteration ago, and starts as if it had been too.
    fn delayed(&mut self, phi: Inst) -> Answer<Symbolic> {
        let (header, incoming) = (phi.block(), self.region.incoming(phi));
        let entering = self.region.entering(header);
        let (first, again): (Vec<_>, Vec<_>) = incoming.into_iter().partition(|(_, from)| *from == entering);
        let (&[(start, _)], &[(next, _)]) = (first.as_slice(), again.as_slice()) else {
            return Err(Cause::Carried(phi.value()));
        };
        let (start, next) = (self.value(start, entering)?, self.value(next, header)?);
        let (depth, origin) = (self.region.depth(header), self.origin(header).0);
        let counter = Atom::Counter(depth - 1);
        let at = |poly: &Poly, value: &Poly| {
            poly.substitute(|atom| match atom {
                _ if atom == counter => Some(value.clone()),
                _ => (self.depth(&Poly::atom(atom)) < depth).then(|| Poly::atom(atom)),
            })
        };
        let before = Poly::atom(counter).minus(&Poly::constant(1));
        let poly = at(&next.poly, &before).filter(|poly| at(poly, &origin).as_ref() == Some(&start.poly));
        match poly {
            Some(poly) if next.needs.is_empty() && next.base == start.base => {
                Ok(Symbolic { poly, is_exact: false, ..start })
            }
            _ => Err(Cause::Carried(phi.value())),
        }
    }

    /// An induction variable of a loop around the region, in terms of an earlier one with the same step. Without
    /// this, `k` and the `k + 1` at which an inner loop starts would be unrelated parameters.
    pub(super) fn outer_recurrence(&mut self, phi: Inst) -> Option<Answer<Symbolic>> {
        let around =
            self.analyses.loops(self.function).loop_of(phi.block()).filter(|around| around.header() == phi.block())?;
        let constant_step = |phi: Inst| {
            let (start, step) = start_and_step(phi, |block| around.contains(block))?;
            step.terms.is_empty().then_some((start, step.constant))
        };
        let (start, step) = constant_step(phi)?;
        let mut earlier =
            phi.block().phis().into_iter().take_while(|&other| other != phi).filter(|other| other.ty() == phi.ty());
        let (other, (other_start, other_step)) = earlier
            .find_map(|other| Some((other, constant_step(other).filter(|(_, own)| own.abs() == step.abs())?)))?;
        let at = self.region.preheader;
        let [start, other, other_start] = [start, other.value(), other_start].map(|value| self.value(value, at).ok());
        let (start, other, other_start) = (start?, other?, other_start?);
        let travelled = other.poly.minus(&other_start.poly).scale(if step == other_step { 1 } else { -1 });
        let is_integer =
            start.base.is_none() && [&start, &other, &other_start].iter().all(|value| value.needs.is_empty());
        is_integer.then(|| Ok(Symbolic { poly: start.poly.plus(&travelled), ..Default::default() }))
    }
}
