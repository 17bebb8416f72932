//! Finds the instructions that are constant, equal an earlier value, never wrap or are never negative.

use super::edits::{Edit, Plan, is_truth};
use super::effort::{Effort, is_protected};
use super::stakes::Stake;
use itertools::Itertools;
use polly_analysis::exact::{Queries, Sample, Scope, Sign};
use polly_analysis::graph::{flow_order, reachable};
use polly_analysis::loop_metadata;
use polly_analysis::region::is_cold;
use polly_llvm::{Analyses, Block, Function, Inst, Loop, Opcode, TypeKind, Value};
use polly_polyhedral::Allowance;

/// In one function: the questions that may be put to isl, and those that a thorough run lets exceed the budget.
const MAX_QUESTIONS: usize = 200;
const MAX_FAILURES: usize = 4;
/// Where samples rarely get to, isl rarely finds anything. A check is likelier to be redundant than other code.
const LEAST_SAMPLES: usize = 12;
const LEAST_SAMPLES_OF_CHECK: usize = 2;
/// Under `-polly`, the allowances for a question about ordinary code, and about a test that guards a mere call.
const QUICK: u64 = 3000;
const MODEST: u64 = 12_000;
/// Under `-polly`, only a test that guards a trap or an exception is asked about if it draws in more leaves than this.
const MAX_BREADTH: usize = 12;
/// Earlier values that an instruction is compared with, and instructions searched for them.
const MAX_RIVALS: usize = 6;
const MAX_SEARCHED: usize = 64;

pub(super) struct Planner<'a> {
    function: Function,
    analyses: Analyses,
    queries: &'a Queries,
    /// For the questions with a small allowance, whose failures say nothing about the others.
    quick: Option<Queries>,
    effort: Effort,
    questions: usize,
}

/// Whether `at` comes after a loop with several ways out. A test there asks how a search ended, which no domain says.
fn follows_search(of: Loop, at: Block) -> bool {
    let leaves = |block: &Block| block.successors().into_iter().any(|to| !of.contains(to) && !is_cold(to, 4));
    !of.contains(at) && of.blocks().into_iter().filter(leaves).count() > 1
}

pub(super) fn plan(function: Function, analyses: Analyses, queries: &Queries, effort: Effort) -> Plan {
    let mut planner = Planner::new(function, analyses, queries, effort);
    let mut edits = Vec::new();
    let loops = analyses.loops(function);
    let is_fresh = |&block: &Block| !loops.loop_of(block).is_some_and(loop_metadata::is_done);
    for inst in flow_order(function).into_iter().filter(is_fresh).flat_map(Block::instructions) {
        if planner.is_exhausted() {
            return Plan { edits, stopped_at: Some(inst) };
        }
        if matches!(inst.ty().kind(), TypeKind::Int(..=64)) {
            edits.extend(planner.edits(inst).into_iter().map(|edit| (inst, edit)));
        }
    }
    Plan { edits, stopped_at: None }
}

impl<'a> Planner<'a> {
    pub fn new(function: Function, analyses: Analyses, queries: &'a Queries, effort: Effort) -> Self {
        Planner { function, analyses, queries, quick: None, effort, questions: 0 }
    }

    fn ask<T>(&mut self, stake: Stake, question: impl FnOnce(&Queries) -> Option<T>) -> Option<T> {
        self.questions += 1;
        match stake {
            _ if self.effort == Effort::Thorough => question(self.queries),
            Stake::Trap => question(self.queries),
            Stake::Call => {
                let _allowance = Allowance::new(MODEST);
                question(self.queries)
            }
            Stake::Ordinary => {
                let _allowance = Allowance::new(QUICK);
                let quick = self.quick.get_or_insert_with(|| self.queries.fresh());
                (quick.failures() == 0).then(|| question(quick))?
            }
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.questions >= MAX_QUESTIONS
            || self.queries.failures() >= if self.effort == Effort::Thorough { MAX_FAILURES } else { 1 }
    }

    /// What `test` always gives in `at`. With `wanted`, the other answer is of no interest.
    pub fn outcome(&mut self, test: Inst, at: Block, wanted: Option<bool>) -> Option<bool> {
        let value = test.value();
        (self.is_worth_asking(value, true) && !self.queries.is_parameter(value)).then_some(())?;
        let about = [value];
        let mut count = 0;
        let seen = self
            .queries
            .samples(&about, at)
            .inspect(|_| count += 1)
            .filter_map(|mut sample| Some(sample.get(value)? != 0));
        let expected = match wanted.into_iter().chain(seen).all_equal_value() {
            Ok(outcome) => Some(outcome),
            Err(None) => None,
            Err(Some(_)) => return None,
        };
        let stake = Stake::of(test);
        (self.are_enough(count, stake) && self.may_fold(test, expected)).then_some(())?;
        log::debug!("asking about {test}, with {} leaves", self.queries.breadth(value, at));
        self.ask(stake, |queries| queries.holds(Scope::Function, value, at))
    }

    fn edits(&mut self, inst: Inst) -> Vec<Edit> {
        if let Some(replacement) = self.replacement(inst) {
            return vec![replacement];
        }
        if self.effort == Effort::Shrinking {
            return Vec::new();
        }
        let flags = [Sign::Signed, Sign::Unsigned].into_iter().filter(|&sign| self.lacks_flag(inst, sign));
        let flags = flags.map(Edit::NoWrap).collect_vec();
        flags.into_iter().chain(self.unsigned_form(inst).map(Edit::Unsigned)).collect()
    }

    /// Ordinary code outside loops runs too seldom to repay a question, and a loop's own test is seldom redundant.
    fn is_well_placed(&self, inst: Inst) -> bool {
        let stake = || if is_truth(inst) { Stake::of(inst) } else { Stake::Ordinary };
        let Some(own) = self.analyses.loops(self.function).loop_of(inst.block()) else {
            return stake() != Stake::Ordinary;
        };
        let repeats = |end: Inst| {
            let ways = end.successors();
            end.condition() == Some(inst.value())
                && ways.contains(&own.header())
                && ways.iter().any(|&to| !own.contains(to))
        };
        !inst.block().terminator().is_some_and(repeats) || stake() == Stake::Trap
    }

    /// LLVM has settled what one counter alone decides, and no domain says much about data.
    fn is_worth_asking(&self, value: Value, pays: bool) -> bool {
        let guards_trap = |inst: Inst| is_truth(inst) && Stake::of(inst) == Stake::Trap;
        let relates_counters = |inst: Inst| {
            let (leaves, loops) = (self.queries.leaves(value), self.analyses.loops(self.function));
            let numbers = leaves.iter().filter(|leaf| !leaf.is_block()).collect_vec();
            let headers = leaves.iter().filter_map(|leaf| loops.loop_of(leaf.as_block()?)).collect_vec();
            let innermost = headers.iter().max_by_key(|each| each.depth());
            let is_data = |&&leaf: &&Value| {
                let is_inside = leaf.as_inst().zip(innermost).is_some_and(|(inst, own)| own.contains(inst.block()));
                is_inside && self.queries.is_parameter(leaf)
            };
            let is_open = |&own: &Loop| guards_trap(inst) || !follows_search(own, inst.block());
            numbers.len() > 1 && !numbers.iter().any(is_data) && innermost.is_some_and(is_open)
        };
        let is_affordable = |inst: Inst| guards_trap(inst) || self.queries.breadth(value, inst.block()) <= MAX_BREADTH;
        self.effort == Effort::Thorough
            || (pays
                && value
                    .as_inst()
                    .is_some_and(|inst| self.is_well_placed(inst) && relates_counters(inst) && is_affordable(inst)))
    }

    /// Whether so many samples in favour make a question worth its cost.
    fn are_enough(&self, samples: usize, stake: Stake) -> bool {
        let least = if stake == Stake::Ordinary { LEAST_SAMPLES } else { LEAST_SAMPLES_OF_CHECK };
        self.effort == Effort::Thorough || samples >= least
    }

    fn is_borne_out(&self, values: &[Value], at: Block, holds: impl Fn(&mut Sample) -> bool) -> bool {
        let count =
            self.queries.samples(values, at).try_fold(0, |count, mut sample| holds(&mut sample).then_some(count + 1));
        count.is_some_and(|count| self.are_enough(count, Stake::Ordinary))
    }

    fn replacement(&mut self, inst: Inst) -> Option<Edit> {
        use Opcode::*;
        let (value, at) = (inst.value(), inst.block());
        let is_costly = matches!(inst.opcode(), SDiv | UDiv | SRem | URem | Select | Call);
        if is_truth(inst) {
            let truth = self.outcome(inst, at, None)?;
            return Some(Edit::Replace { by: inst.ty().const_int(truth.into()), loosened: Vec::new() });
        }
        if !self.is_worth_asking(value, is_costly) || self.queries.is_parameter(value) {
            return None;
        }
        let mut rivals = self.rivals(inst);
        let (mut constants, mut count) = (Vec::new(), 0);
        for mut sample in self.queries.samples(&[value], at) {
            let own = sample.get(value);
            count += 1;
            constants.extend(own.filter(|own| !constants.contains(own)));
            rivals.retain(|&rival| sample.get(rival) == own);
            if constants.len() > 1 && rivals.is_empty() {
                return None;
            }
        }
        (count > 0 && self.are_enough(count, Stake::Ordinary)).then_some(())?;
        let constant = if let [only] = constants[..] { Some(inst.ty().const_wide_int(only)) } else { None };
        constant.into_iter().chain(rivals).find_map(|by| {
            log::debug!("asking whether {inst} is {by}");
            let loosened = self.poison_sources(by, inst)?;
            self.ask(Stake::Ordinary, |queries| {
                queries.is_always_equal(Scope::Function, by, value, at).then_some(Edit::Replace { by, loosened })
            })
        })
    }

    /// Whether a test that is `expected` to have one outcome may be folded, and could be.
    fn may_fold(&self, test: Inst, expected: Option<bool>) -> bool {
        let loops = self.analyses.loops(self.function);
        let around = std::iter::successors(loops.loop_of(test.block()), |inner| inner.parent());
        let mut branches = test.value().users().into_iter().filter(|user| user.opcode() == Opcode::Br);
        // Samples take few iterations, so a long loop seems never to end.
        let is_real_exit = |branch: Inst| {
            let Some(own) = loops.loop_of(branch.block()) else { return false };
            let is_exit = |to: Block| !own.contains(to) && !is_cold(to, 4);
            let is_avoided = |truth: bool| is_exit(branch.successors()[usize::from(truth)]);
            let has_another = || {
                own.blocks()
                    .into_iter()
                    .any(|from| from != branch.block() && from.successors().into_iter().any(is_exit))
            };
            expected.is_none_or(is_avoided)
                && [true, false].into_iter().any(is_avoided)
                && !(self.effort == Effort::Thorough && has_another())
        };
        !around.into_iter().any(is_protected) && !branches.any(is_real_exit)
    }

    /// Values that are available at `inst`, have its type and are made from nothing else than it is. Nearest last.
    fn rivals(&self, inst: Inst) -> Vec<Value> {
        let (leaves, dominators) = (self.queries.leaves(inst.value()), self.analyses.dominators(self.function));
        let above = std::iter::successors(dominators.idom(inst.block()), |&block| dominators.idom(block));
        let before = inst.block().instructions().into_iter().take_while(|&other| other != inst).collect_vec();
        let earlier = before.into_iter().rev().chain(above.flat_map(|block| block.instructions().into_iter().rev()));
        let loops = self.analyses.loops(self.function);
        let is_near = |other: &Inst| loops.loop_of(other.block()).is_none_or(|own| own.contains(inst.block()));
        let values = earlier.take(MAX_SEARCHED).filter(is_near).map(Inst::value).chain(self.function.params());
        let is_akin = |&other: &Value| {
            other.ty() == inst.ty()
                && self.queries.leaves(other).iter().all(|leaf| leaves.contains(leaf) || self.queries.is_counter(*leaf))
        };
        // LLVM's loop passes keep phis of one operand on purpose.
        let is_kept = inst.opcode() == Opcode::Phi;
        values.filter(|_| !is_kept).filter(is_akin).take(MAX_RIVALS).collect_vec().into_iter().rev().collect()
    }

    /// The instructions whose flags could make `earlier` poison where `inst` is not. `None` if more than flags could.
    fn poison_sources(&self, earlier: Value, inst: Inst) -> Option<Vec<Inst>> {
        let computed = |value: Value| {
            value.as_inst().filter(|inst| inst.opcode() != Opcode::Phi && !self.queries.is_parameter(value))
        };
        let operands = |inst: Inst| if inst.opcode() == Opcode::Call { inst.arguments() } else { inst.operands() };
        let shared = reachable([inst.value()], |value| match computed(value) {
            Some(select) if select.opcode() == Opcode::Select => vec![select.operand(0)],
            other => other.map(operands).unwrap_or_default(),
        });
        let is_safe =
            |value: Value| shared.contains(&value) || self.analyses.is_never_poison(self.function, value, inst);
        let unsafe_parts = |value: Value| computed(value).filter(|_| !is_safe(value)).map(operands).unwrap_or_default();
        let suspects = reachable([earlier], unsafe_parts).into_iter().filter(|&value| !is_safe(value));
        // The analysis reads these flags as part of what the instruction computes.
        let needs_flag = |inst: &Inst| {
            inst.is_disjoint() || inst.has_same_sign() || inst.intrinsic_name().as_deref() == Some("llvm.abs")
        };
        suspects.map(|value| computed(value).filter(|inst| !needs_flag(inst))).collect()
    }

    fn lacks_flag(&mut self, inst: Inst, sign: Sign) -> bool {
        let (has_flag, extension) = match sign {
            Sign::Signed => (inst.has_nsw(), Opcode::SExt),
            Sign::Unsigned => (inst.has_nuw(), Opcode::ZExt),
        };
        if has_flag || !matches!(inst.opcode(), Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl) {
            return false;
        }
        // With the flag, LLVM can see a narrow subscript as a recurrence, and so vectorize.
        let is_subscript = |user: &Inst| {
            user.opcode() == extension && user.value().users().iter().any(|next| next.opcode() == Opcode::GetElementPtr)
        };
        let is_promising = self.is_worth_asking(inst.value(), inst.value().users().iter().any(is_subscript))
            && !self.queries.is_parameter(inst.value())
            && self.is_borne_out(&inst.operands(), inst.block(), |sample| !sample.wraps(inst, sign));
        is_promising
            && self.ask(Stake::Ordinary, |queries| Some(queries.never_wraps(Scope::Function, inst, sign))) == Some(true)
    }

    fn unsigned_form(&mut self, inst: Inst) -> Option<Opcode> {
        let unsigned = match inst.opcode() {
            Opcode::SDiv => Opcode::UDiv,
            Opcode::SRem => Opcode::URem,
            _ => return None,
        };
        let (operands, at) = (inst.operands(), inst.block());
        let is_promising = self.is_worth_asking(operands[0], true)
            && self.is_borne_out(&operands, at, |sample| operands.iter().all(|&each| sample.get(each) >= Some(0)));
        is_promising.then_some(())?;
        self.ask(Stake::Ordinary, |queries| {
            operands.iter().all(|&each| queries.is_non_negative(Scope::Function, each, at)).then_some(unsigned)
        })
    }
}
