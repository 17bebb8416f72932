//! Truth values and branches as sets of iterations.

use super::flow::tested;
use super::forms::{Number, Outcomes, within};
use super::operation::Operation;
use super::sign::{Sign, bits};
use super::translator::{MAX_PIECES, Translator};
use polly_isl::{PwAff, Result, Set};
use polly_llvm::{Block, Opcode, Value};

/// In a wider type, a difference that wraps more than once is not followed: isl would search for too long.
const MAX_MODULAR_BITS: u32 = 16;

/// `set`, or everything if it has too many pieces.
pub(super) fn at_least(set: &Set) -> Result<Set> {
    let set = set.coalesce();
    Ok(if set.piece_count()? > MAX_PIECES { set.universe_like() } else { set })
}

impl Translator {
    pub fn outcomes(&mut self, value: Value, at: Block) -> Result<Outcomes> {
        let depth = self.depth(at);
        let home = value.as_inst().map_or(at, |inst| inst.block());
        if self.shared_depth(home, at) < self.depth(home) {
            return self.is_zero(value, at).map(Outcomes::negated);
        }
        let found = match self.conditions.get(&value) {
            Some(known) => known.clone(),
            None => {
                let found = self.decide(value, home)?;
                let found = Outcomes { holds: at_least(&found.holds)?, fails: at_least(&found.fails)? };
                self.conditions.extend(value.as_inst().map(|_| (value, found.clone())));
                found
            }
        };
        Ok(Outcomes { holds: found.holds.resized(depth), fails: found.fails.resized(depth) })
    }

    fn decide(&mut self, value: Value, at: Block) -> Result<Outcomes> {
        let (depth, node) = (self.depth(at), self.flow.node(value));
        Ok(match node.operation {
            Operation::Constant(truth) => Outcomes::constant(depth, truth != 0),
            Operation::Compare { a, b, sign, is_negated } => {
                let found = if let Some(sign) = sign { self.less(a, b, at, sign)? } else { self.equal(a, b, at)? };
                if is_negated { found.negated() } else { found }
            }
            Operation::Overflows(ref terms, sign) => {
                let (sum, range) = (self.sum(terms, at, Some(sign))?, sign.range(bits(terms[0].0)));
                let holds = sum.below(range.0).union(&sum.above(range.1));
                Outcomes { holds, fails: within(&sum.function, depth, range) }
            }
            Operation::Logic(opcode, a, b) => {
                let (a, b) = (self.outcomes(a, at)?, self.outcomes(b, at)?);
                match opcode {
                    Opcode::And => a.select(&b, &Outcomes::constant(depth, false)),
                    Opcode::Or => a.select(&Outcomes::constant(depth, true), &b),
                    _ => a.select(&b.clone().negated(), &b),
                }
            }
            Operation::Select(test, then, otherwise) => {
                self.outcomes(test, at)?.select(&self.outcomes(then, at)?, &self.outcomes(otherwise, at)?)
            }
            _ => self.is_zero(value, at)?.negated(),
        })
    }

    fn is_zero(&mut self, value: Value, at: Block) -> Result<Outcomes> {
        let number = self.reading(value, at, Sign::Signed)?;
        let zero = PwAff::constant(number.depth, 0);
        Ok(Outcomes { holds: zero.le_set(&number.function), fails: number.below(0) })
    }

    fn less(&mut self, a: Value, b: Value, at: Block, sign: Sign) -> Result<Outcomes> {
        let (a, b) = (self.reading(a, at, sign)?.function, self.reading(b, at, sign)?.function);
        Ok(Outcomes { holds: a.lt_set(&b), fails: b.le_set(&a) })
    }

    pub fn equal(&mut self, a: Value, b: Value, at: Block) -> Result<Outcomes> {
        let (difference, size) = (self.sum(&[(a, 1), (b, -1)], at, None)?, 1 << bits(a));
        let is = |number: &Number, value| number.function.eq_set(&PwAff::constant(number.depth, value));
        let compare = |number: &Number, values: &[i128]| {
            let holds = values.iter().fold(Set::empty(number.depth), |all, &value| all.union(&is(number, value)));
            Outcomes { fails: number.function.domain().subtract(&holds), holds }
        };
        if difference.fits((1 - size, size - 1)) {
            return Ok(compare(&difference, &[0]));
        }
        let known = self.context_of(&[a, b], at)?;
        let happens = |set: Set| self.is_possible(&set.intersect(&known));
        let turns = [
            Some(0),
            happens(difference.below(1 - size))?.then_some(-size),
            happens(difference.above(size - 1))?.then_some(size),
        ];
        let near = compare(&difference, &turns.into_iter().flatten().collect::<Vec<_>>());
        if !happens(difference.below(1 - 2 * size).union(&difference.above(2 * size - 1)))? {
            return Ok(near);
        }
        let modular = compare(&difference.modulo(size), &[0]);
        Ok(if bits(a) <= MAX_MODULAR_BITS { modular } else { Outcomes { fails: near.fails, ..modular } })
    }

    /// Where the terminator of `from` may go to `to`.
    pub fn edge(&mut self, from: Block, to: Block) -> Result<Set> {
        let (everywhere, targets) = (Set::universe(self.depth(from)), from.successors());
        let (Some(end), Some(tested)) = (from.terminator(), tested(from)) else { return Ok(everywhere) };
        if targets.iter().all(|&target| target == to) || tested.is_undef_or_poison() {
            return Ok(everywhere);
        }
        if end.opcode() == Opcode::Br {
            let outcomes = self.outcomes(tested, from)?;
            return Ok(if targets[0] == to { outcomes.holds } else { outcomes.fails });
        }
        let is_default = targets[0] == to;
        let mut cases = end.switch_cases();
        cases.retain(|&(_, target)| (target == to) != is_default);
        if cases.len() > MAX_PIECES {
            return Ok(everywhere);
        }
        let number = self.reading(tested, from, Sign::Signed)?;
        let mut named = Set::empty(number.depth);
        for (case, _) in cases {
            named = named.union(&number.function.eq_set(&self.number(case, from)?.function));
        }
        at_least(&if is_default { number.function.domain().subtract(&named) } else { named })
    }
}
