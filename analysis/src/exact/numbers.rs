//! Integers and pointers as piecewise affine functions, with wrapping modelled.

use super::forms::{Number, Range};
use super::operation::{NoWrap, Operation, Terms};
use super::sign::{Sign, bits};
use super::translator::{MAX_PIECES, Translator};
use itertools::Itertools;
use polly_isl::{Dim, Map, PwAff, Result, Set};
use polly_llvm::{Block, Value};

fn hull(numbers: &[Number]) -> Option<Range> {
    numbers.iter().map(|number| number.range).reduce(|a, b| a.zip(b).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))))?
}

impl Translator {
    /// `value` as seen from `at`, which its definition dominates.
    pub fn number(&mut self, value: Value, at: Block) -> Result<Number> {
        let home = value.as_inst().map_or(self.flow.function.entry(), |inst| inst.block());
        let (seen, depth) = (self.shared_depth(home, at), self.depth(at));
        let number = match self.numbers.get(&(value, seen)) {
            Some(known) => known.clone(),
            None => {
                let is_after_loop = seen < self.depth(home);
                let found =
                    if is_after_loop { self.after_loop(value, home, seen)? } else { self.compute(value, home)? };
                let found = Number { function: found.function.coalesce(), ..found };
                let found = if found.function.piece_count()? > MAX_PIECES { self.param(value, seen) } else { found };
                self.numbers.insert((value, seen), found.clone());
                found
            }
        };
        Ok(Number { function: number.function.resized(depth), depth, ..number })
    }

    /// The signed or unsigned number that `value` stands for.
    pub fn reading(&mut self, value: Value, at: Block, sign: Sign) -> Result<Number> {
        let (number, (low, high)) = (self.number(value, at)?, sign.range(bits(value)));
        if number.fits((low, high)) {
            return Ok(number);
        }
        if let Some(constant) = value.as_const_int() {
            return Ok(Number::constant(number.depth, sign.read(constant, bits(value))));
        }
        let (known, size) = (self.context_of(&[value], at)?, high - low + 1);
        let happens = |set: &Set| self.is_possible(&set.intersect(&known));
        let (sinks, rises) = (happens(&number.below(low))?, happens(&number.above(high))?);
        if !sinks && !rises {
            return Ok(number.with(number.function.clone(), number.clipped((low, high))));
        }
        if happens(&number.below(low - size).union(&number.above(high + size)))? {
            let origin = Number::constant(number.depth, low);
            return Ok(number.plus(-1, &origin).modulo(size).plus(1, &origin));
        }
        let turns = [Some(0), sinks.then_some(size), rises.then_some(-size)].into_iter().flatten();
        let pieces = turns.map(|turn| number.plus(1, &Number::constant(number.depth, turn)).confined((low, high)));
        let function = pieces.map(|piece| piece.function).reduce(|all, piece| all.union_add(&piece));
        Ok(number.with(function.expect("there is a piece without a turn"), (low, high)))
    }

    /// The sum of the terms' readings, or without a sign of whatever is congruent to them.
    pub fn sum(&mut self, terms: &[(Value, i128)], at: Block, sign: Option<Sign>) -> Result<Number> {
        terms.iter().try_fold(Number::constant(self.depth(at), 0), |sum, &(term, factor)| {
            let term = if let Some(sign) = sign { self.reading(term, at, sign)? } else { self.number(term, at)? };
            Ok(sum.plus(factor, &term))
        })
    }

    /// Of the readings that do not wrap, preferably one that the terms need no cases for.
    fn safe_sign(&mut self, terms: &Terms, at: Block, no_wrap: NoWrap) -> Result<Option<Sign>> {
        let numbers: Vec<_> =
            terms.iter().map(|&(term, _)| Ok((self.number(term, at)?, bits(term)))).collect::<Result<_>>()?;
        let is_direct = |sign: &Sign| numbers.iter().all(|(number, bits)| number.fits(sign.range(*bits)));
        Ok(no_wrap.signs().find(is_direct).or(no_wrap.signs().next()))
    }

    fn compute(&mut self, value: Value, at: Block) -> Result<Number> {
        use Operation::*;
        let (depth, width, node) = (self.depth(at), bits(value), self.flow.node(value));
        let confined = |number: Number, sign: Option<Sign>| match sign {
            Some(sign) => number.confined(sign.range(width)),
            None => number,
        };
        Ok(match node.operation {
            Constant(constant) => Number::constant(depth, constant),
            Counter { phi, start, step, no_wrap } if self.is_in_scope(phi.block()) => {
                let start = vec![(start, 1)];
                let sign = self.safe_sign(&start, at, no_wrap)?;
                let counter = Number { function: PwAff::variable(depth, depth - 1), depth, range: None };
                confined(self.sum(&start, at, sign)?.plus(step, &counter), sign)
            }
            Unknown | Counter { .. } => self.param(value, depth),
            Sum(ref terms, no_wrap) => {
                let sign = self.safe_sign(terms, at, no_wrap)?;
                confined(self.sum(terms, at, sign)?, sign)
            }
            Address { base, ref terms, constant, is_inbounds } => {
                let sign = is_inbounds.then_some(Sign::Unsigned);
                let offset = self.sum(terms, at, Some(Sign::Signed))?.plus(1, &Number::constant(depth, constant));
                confined(self.sum(&[(base, 1)], at, sign)?.plus(1, &offset), sign)
            }
            Extend { of, sign, is_non_negative } => {
                let number = self.reading(of, at, sign)?;
                if is_non_negative { number.confined((0, sign.range(bits(of)).1)) } else { number }
            }
            Quotient { of, by, sign, rounds_down } => self.reading(of, at, sign)?.quotient(by, rounds_down),
            Remainder { of, by, sign } => {
                let dividend = self.reading(of, at, sign)?;
                let least = if dividend.fits((0, i128::MAX)) { 0 } else { 1 - by };
                dividend.with(dividend.plus(-by, &dividend.quotient(by, false)).function, (least, by - 1))
            }
            Mask { of, low, high } => {
                let whole = match high == width {
                    true => self.reading(of, at, Sign::Signed)?,
                    false => self.number(of, at)?.modulo(1 << high),
                };
                Number::constant(depth, 0).plus(1 << low, &whole.quotient(1 << low, true))
            }
            Min(a, b, sign) => self.reading(a, at, sign)?.extreme(&self.reading(b, at, sign)?, false),
            Max(a, b, sign) => self.reading(a, at, sign)?.extreme(&self.reading(b, at, sign)?, true),
            Abs(of) => {
                let number = self.reading(of, at, Sign::Signed)?;
                number.with(number.function.max(&number.function.neg()), (0, 1 << (width - 1)))
            }
            Excess(a, b) => {
                self.sum(&[(a, 1), (b, -1)], at, Some(Sign::Unsigned))?.extreme(&Number::constant(depth, 0), true)
            }
            Select(test, then, otherwise) => {
                let (test, cases) = (self.outcomes(test, at)?, [self.number(then, at)?, self.number(otherwise, at)?]);
                self.either(value, &cases, [test.holds, test.fails], depth)?
            }
            Compare { .. } | Logic(..) | Overflows(..) => {
                let (test, cases) = (self.outcomes(value, at)?, [-1, 0].map(|truth| Number::constant(depth, truth)));
                self.either(value, &cases, [test.holds, test.fails], depth)?
            }
            Join(phi) => {
                let edges = self.flow.incoming(phi).into_iter().map(|(value, from)| (value, from, at)).collect_vec();
                self.arriving(value, &edges, self.flow.anchor(at), depth)?
            }
        })
    }

    /// What is left in `value` when all but the `seen` outermost loops around it have ended.
    fn after_loop(&mut self, value: Value, home: Block, seen: usize) -> Result<Number> {
        let (ended, dominators) = (self.nest(home)[seen], self.flow.dominators);
        let exiting = ended.blocks().into_iter().filter(|&from| dominators.dominates(home, from));
        let edges = exiting.flat_map(|from| from.successors().into_iter().map(move |to| (value, from, to)));
        let exits = edges.filter(|&(_, _, to)| !ended.contains(to)).unique().collect_vec();
        self.arriving(value, &exits, self.flow.anchor(ended.header()), seen)
    }

    /// `value`, which is what one of `edges` brings: each names a value, and the blocks that it joins.
    fn arriving(
        &mut self,
        value: Value,
        edges: &[(Value, Block, Block)],
        top: Option<Block>,
        depth: usize,
    ) -> Result<Number> {
        let (mut cases, mut sets) = (Vec::new(), Vec::new());
        for &(brought, from, to) in edges {
            sets.push(self.arrival(top, from, to)?);
            cases.push(self.number(brought, from)?);
        }
        self.either(value, &cases, sets, depth)
    }

    /// `value`, which is one of `cases` on the set that goes with it. If that leaves a choice, it is a parameter that
    /// is limited to those choices.
    fn either(
        &mut self,
        value: Value,
        cases: &[Number],
        sets: impl IntoIterator<Item = Set>,
        depth: usize,
    ) -> Result<Number> {
        let choices = cases.iter().zip(sets).map(|(case, set)| {
            case.function.intersect_domain(&set).to_map().project_out(Dim::In, depth, case.depth - depth)
        });
        let choices = choices.fold(Set::empty(depth).times(&Set::empty(1)), |all, case| all.union(&case)).coalesce();
        if choices.piece_count()? <= MAX_PIECES && choices.is_single_valued()? {
            return Ok(Number { function: choices.functions()?.swap_remove(0), depth, range: hull(cases) });
        }
        let param = self.param(value, depth);
        let is_comparable = cases.iter().all(|case| case.fits(Sign::natural(value).range(bits(value))));
        Ok(if is_comparable { param.among(&choices) } else { param })
    }
}

impl Number {
    fn among(self, choices: &Map) -> Number {
        let allowed = self.function.to_map().intersect(choices).domain();
        Number { function: self.function.intersect_domain(&allowed), ..self }
    }
}
