//! Trial runs on made-up parameters.
//!
//! Most things that a client would like to prove are false, and one run that shows so costs a small part of what isl
//! takes to find out. A sample proves nothing: it only tells a client which questions are not worth asking.

use super::flow::{Fact, Flow, Leaves, is_defined_in, tested};
use super::operation::{NoWrap, Operation};
use super::queries::Queries;
use super::sign::{Sign, bits};
use polly_llvm::{Block, Inst, Loop, Opcode, TypeKind, Value};
use rustc_hash::FxHashMap;
use std::rc::Rc;

const TRIES: u64 = 48;
/// Values computed for one sample, beyond which it is dropped.
const MAX_STEPS: usize = 1000;
/// For a loop around the block, and for one that must have ended before it.
const MAX_ITERATIONS: u64 = 10;
const MAX_TO_END: u64 = 16;

/// The values at one made-up visit of a block.
pub struct Sample<'a> {
    flow: &'a Flow,
    /// The phis of other loops do not matter.
    linked: Rc<Leaves>,
    /// The parameters and header phis so far.
    state: FxHashMap<Value, i128>,
    /// What has been computed from `state`. `None` is poison.
    computed: FxHashMap<Value, Option<i128>>,
    /// The constants that have been compared with, near which parameters are more likely to pass a test.
    landmarks: Vec<i128>,
    seed: u64,
    steps: usize,
}

impl Queries {
    /// A few visits of `at` that agree with all that is known about `values`. They are the same on every run.
    pub fn samples(&self, values: &[Value], at: Block) -> impl Iterator<Item = Sample<'_>> {
        self.flow_for(values, at).into_iter().flat_map(move |flow| {
            let about: Leaves = values.iter().flat_map(|&value| flow.node(value).leaves.clone()).collect();
            let ((facts, linked), mut landmarks) = (flow.relevant(at, &about), Vec::new());
            let (values, linked) = (values.to_vec(), Rc::new(linked));
            (0..TRIES).filter_map(move |seed| {
                let (state, computed) = Default::default();
                let mut sample = Sample {
                    flow,
                    linked: Rc::clone(&linked),
                    state,
                    computed,
                    landmarks: std::mem::take(&mut landmarks),
                    seed,
                    steps: 0,
                };
                let is_reached = facts.iter().all(|&fact| sample.pass(fact) == Some(true))
                    && values.iter().all(|&value| sample.get(value).is_some());
                landmarks.clone_from(&sample.landmarks);
                is_reached.then_some(sample)
            })
        })
    }
}

impl Sample<'_> {
    /// A step of SplitMix64.
    fn random(&mut self, below: u64) -> u64 {
        self.seed = self.seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.seed ^ (self.seed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) % below
    }

    fn invent(&mut self, value: Value) -> i128 {
        if matches!(value.ty().kind(), TypeKind::Pointer { .. }) {
            return if value.is_null() { 0 } else { (1 << 20) + 8 * i128::from(self.random(12)) };
        }
        let (low, high) = value.known_signed_range(self.flow.function.module());
        let small = i128::from(self.random(12));
        let picked = match self.random(16) {
            _ if high - low < 4 => low + small % (high - low + 1),
            0 => high - small % 3,
            1 => low + small % 3,
            2 => -small,
            3..=7 if !self.landmarks.is_empty() => {
                let index = self.random(self.landmarks.len() as u64) as usize;
                self.landmarks[index] + [0, 0, 0, 1, 2, -1][small as usize % 6]
            }
            _ => small,
        };
        picked.clamp(low, high)
    }

    fn pass(&mut self, fact: Fact) -> Option<bool> {
        match fact {
            Fact::Assumed(call) => Some(self.get(call.operand(0))? != 0),
            Fact::Reaches(block) => self.walk(block).map(|from| from.is_some()),
            Fact::Iterates(header) => {
                let count = self.random(MAX_ITERATIONS);
                self.iterate(self.flow.headed_by(header)?, count).map(|_| true)
            }
        }
    }

    fn next_block(&mut self, from: Block) -> Option<Block> {
        let (end, targets) = (from.terminator()?, from.successors());
        let Some(tested) = tested(from) else { return targets.first().copied() };
        let number = self.get(tested)?;
        if end.opcode() == Opcode::Br {
            return Some(targets[usize::from(number == 0)]);
        }
        let case = end.switch_cases().into_iter().find(|(case, _)| case.as_const_int() == Some(number));
        Some(case.map_or(targets[0], |(_, target)| target))
    }

    /// The edge by which control gets to `block`, if it does, or into a loop that is taken to lead there.
    fn walk(&mut self, block: Block) -> Option<Option<(Block, Block)>> {
        let (way, mut at) = (self.flow.way(block), self.flow.anchor(block)?);
        let (way, anchor) = (way.as_ref().as_ref()?, at);
        loop {
            let next = self.next_block(at)?;
            if next == block || (next != anchor && way.contains(&next) && self.flow.headed_by(next).is_some()) {
                return Some(Some((at, next)));
            }
            if next == anchor || !way.contains(&next) {
                return Some(None);
            }
            at = next;
        }
    }

    /// Enters a loop and goes round at most `count` times. Returns whether it ended before that.
    fn iterate(&mut self, of: Loop, count: u64) -> Option<bool> {
        let phis: Vec<Inst> = of.header().phis().into_iter().filter(|phi| self.linked.contains(&phi.value())).collect();
        let latch = *of.latches().first()?;
        let bounds = self.flow.bounding_facts(of, latch);
        let mut from = *self.flow.entries(of.header()).first()?;
        for remaining in (0..=count).rev() {
            let arriving = phis.iter().map(|&phi| Some((phi.value(), self.operand_from(phi, from)?)));
            let arriving: Vec<_> = arriving.collect::<Option<_>>()?;
            self.state.retain(|&value, _| !is_defined_in(value, of));
            self.state.extend(arriving);
            self.computed.clear();
            let repeats = remaining > 0
                && bounds.iter().all(|&bound| self.pass(bound) == Some(true))
                && self.next_block(latch) == Some(of.header());
            if !repeats {
                return Some(remaining > 0);
            }
            from = latch;
        }
        None
    }

    fn operand_from(&mut self, phi: Inst, from: Block) -> Option<i128> {
        self.get(phi.incoming().into_iter().find(|&(_, block)| block == from)?.0)
    }

    /// The signed reading of an integer or pointer. `None` if it is poison.
    pub fn get(&mut self, value: Value) -> Option<i128> {
        if let Some(&known) = self.computed.get(&value) {
            return known;
        }
        self.steps += 1;
        (self.steps <= MAX_STEPS).then_some(())?;
        let result = self.compute(value).map(|number| Sign::Signed.read(number, bits(value)));
        self.computed.insert(value, result);
        result
    }

    fn reading(&mut self, value: Value, sign: Sign) -> Option<i128> {
        Some(sign.read(self.get(value)?, bits(value)))
    }

    fn sum(&mut self, terms: &[(Value, i128)], sign: Sign) -> Option<i128> {
        terms
            .iter()
            .try_fold(0_i128, |sum, &(term, factor)| sum.checked_add(self.reading(term, sign)?.checked_mul(factor)?))
    }

    fn leaves_type(&mut self, terms: &[(Value, i128)], sign: Sign, bits: u32) -> bool {
        self.sum(terms, sign).is_none_or(|sum| sign.read(sum, bits) != sum)
    }

    /// Whether `inst` would be poison with `nsw` or `nuw`.
    pub fn wraps(&mut self, inst: Inst, sign: Sign) -> bool {
        let terms = self.flow.node(inst.value()).operation.flagged_terms(inst, sign);
        terms.is_none_or(|terms| self.leaves_type(&terms, sign, bits(inst.value())))
    }

    fn compute(&mut self, value: Value) -> Option<i128> {
        use Operation::*;
        if let Some(&known) = self.state.get(&value) {
            return Some(known);
        }
        let node = self.flow.node(value);
        let checked = |this: &mut Self, terms: &[_], no_wrap: NoWrap| {
            let is_poison = no_wrap.signs().any(|sign| this.leaves_type(terms, sign, bits(value)));
            this.sum(terms, Sign::Signed).filter(|_| !is_poison)
        };
        Some(match node.operation {
            Constant(constant) => constant,
            Sum(ref terms, no_wrap) => checked(self, terms, no_wrap)?,
            Overflows(ref terms, sign) => self.leaves_type(terms, sign, bits(terms[0].0)).into(),
            Address { base, ref terms, constant, .. } => {
                self.sum(terms, Sign::Signed)?.checked_add(self.get(base)? + constant)?
            }
            Extend { of, sign, is_non_negative } => self.reading(of, sign).filter(|&of| of >= 0 || !is_non_negative)?,
            Quotient { of, by, sign, rounds_down: true } => self.reading(of, sign)?.div_euclid(by),
            Quotient { of, by, sign, .. } => self.reading(of, sign)? / by,
            Remainder { of, by, sign } => self.reading(of, sign)? % by,
            Mask { of, low, high } => self.get(of)? & ((1 << high) - (1 << low)),
            Min(a, b, sign) => self.reading(a, sign)?.min(self.reading(b, sign)?),
            Max(a, b, sign) => self.reading(a, sign)?.max(self.reading(b, sign)?),
            Abs(of) => self.get(of)?.abs(),
            Excess(a, b) => self.sum(&[(a, 1), (b, -1)], Sign::Unsigned)?.max(0),
            Select(test, then, otherwise) => {
                self.get(test).and_then(|test| self.get(if test != 0 { then } else { otherwise }))?
            }
            Compare { a, b, sign, is_negated } => {
                let new = [a, b].into_iter().find_map(Value::as_const_int).filter(|new| !self.landmarks.contains(new));
                self.landmarks.extend(new);
                let holds = match sign {
                    Some(sign) => self.reading(a, sign)? < self.reading(b, sign)?,
                    None => self.get(a)? == self.get(b)?,
                };
                (holds != is_negated).into()
            }
            Logic(Opcode::And, a, b) => self.get(a)? & self.get(b)?,
            Logic(Opcode::Or, a, b) => self.get(a)? | self.get(b)?,
            Logic(_, a, b) => self.get(a)? ^ self.get(b)?,
            Join(phi) => {
                let (from, to) = self.walk(phi.block())??;
                let is_taken =
                    |block| if to == phi.block() { block == from } else { self.flow.dominators.dominates(to, block) };
                self.get(self.flow.incoming(phi).into_iter().find(|&(_, block)| is_taken(block))?.0)?
            }
            Unknown | Counter { .. } => {
                if let Some((_, ended)) = self.flow.carried_by(value).filter(|_| self.linked.contains(&value)) {
                    return self.iterate(ended, MAX_TO_END)?.then(|| self.state.get(&value).copied())?;
                }
                let invented = self.invent(value);
                *self.state.entry(value).or_insert(invented)
            }
        })
    }
}
