//! The questions that a client may ask, each within its budget.

use super::expression::Expression;
use super::flow::Flow;
use super::operation::Operation;
use super::sign::{Sign, bits};
use super::translator::{Scope, Translator};
use crate::values::width;
use polly_isl::{Dim, PwAff, Result, Set, with_budget};
use polly_llvm::{Analyses, Block, Function, Inst, TypeKind, Value};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

/// Answers questions about one function, and is valid until that changes.
pub struct Queries {
    pub(super) flow: Option<Rc<Flow>>,
    pub(super) function: Function,
    pub(super) analyses: Analyses,
    pub(super) budget: u64,
    pub(super) translators: RefCell<HashMap<Scope, Translator>>,
    /// How many questions went beyond the budget.
    pub(super) exhausted: std::cell::Cell<usize>,
}

impl Queries {
    /// `budget` is the number of isl operations that each question may take; 0 is no limit.
    pub fn new(function: Function, analyses: Analyses, budget: u64) -> Queries {
        let flow = Flow::new(function, analyses.loops(function), analyses.dominators(function)).map(Rc::new);
        Queries { flow, function, analyses, budget, translators: RefCell::default(), exhausted: 0.into() }
    }

    /// Another that has worked nothing out yet, and has given up on no loop.
    pub fn fresh(&self) -> Queries {
        Queries { flow: self.flow.clone(), translators: RefCell::default(), exhausted: 0.into(), ..*self }
    }

    /// The flow, if `values` are numbers that are available at the end of the reachable block `at`.
    pub(super) fn flow_for(&self, values: &[Value], at: Block) -> Option<&Rc<Flow>> {
        let flow =
            self.flow.as_ref().filter(|flow| at.function() == self.function && flow.dominators.is_reachable(at))?;
        let is_available = |value: &Value| {
            let is_local = |inst: Inst| inst.block().function() == self.function;
            let is_defined =
                value.as_inst().is_none_or(|inst| is_local(inst) && flow.dominators.dominates(inst.block(), at));
            is_defined && width(value.ty()).is_ok() && !value.is_undef_or_poison()
        };
        values.iter().all(is_available).then_some(flow)
    }

    pub(super) fn ask<T>(
        &self,
        scope: Scope,
        values: &[Value],
        at: Block,
        question: impl FnOnce(&mut Translator) -> Result<Option<T>>,
    ) -> Option<T> {
        let flow = self.flow_for(values, at)?;
        // Taken out, so that a question which panics leaves nothing half done.
        let known = self.translators.borrow_mut().remove(&scope);
        let mut translator = known.unwrap_or_else(|| Translator::new(Rc::clone(flow), scope));
        let too_hard = translator.pending.len();
        let spent = polly_isl::spent();
        let answer = with_budget(self.budget, || {
            (question(&mut translator), polly_polyhedral::faults::panic_if_asked("the value analysis")).0
        });
        log::debug!("{}: a question took {} units", self.function.name(), polly_isl::spent() - spent);
        if let Err(error) = &answer {
            log::debug!("{}: a question was left open: {error}", self.function.name());
            self.exhausted.set(self.exhausted.get() + 1);
            translator = translator.after_failure(scope, too_hard);
        }
        self.translators.borrow_mut().insert(scope, translator);
        answer.ok()?
    }

    /// How many questions have been answered "unknown" because isl gave up. A client may stop asking.
    pub fn failures(&self) -> usize {
        self.exhausted.get()
    }

    pub(super) fn function_at(&self, scope: Scope, value: Value, at: Block, sign: Sign) -> Option<(PwAff, Set)> {
        self.ask(scope, &[value], at, |this| {
            Ok(Some((this.reading(value, at, sign)?.function, this.context_of(&[value], at)?)))
        })
    }

    /// An integer or pointer in the block `at`, in terms of parameters and of the iterations of the loops around it.
    pub fn value(&self, scope: Scope, value: Value, at: Block, sign: Sign) -> Option<Expression> {
        let (function, known) = self.function_at(scope, value, at, sign)?;
        self.ask(scope, &[], at, |this| this.expression(&function, &known, at))
    }

    /// The least and greatest that `value` can be in `at`. `None` also where that block never runs.
    pub fn range(&self, scope: Scope, value: Value, at: Block, sign: Sign) -> Option<(i128, i128)> {
        let (function, known) = self.function_at(scope, value, at, sign)?;
        self.ask(scope, &[], at, |this| {
            let (least, greatest) = this.extremes(&function.intersect_domain(&known).to_map().range(), 0)?;
            let (low, high) = sign.range(bits(value));
            Ok(least.zip(greatest).map(|(least, greatest)| (least.max(low), greatest.min(high))))
        })
    }

    /// Whether a truth value is always true in `at`, or always false.
    pub fn holds(&self, scope: Scope, condition: Value, at: Block) -> Option<bool> {
        (condition.ty().kind() == TypeKind::Int(1)).then_some(())?;
        self.ask(scope, &[condition], at, |this| {
            let (known, outcomes) = (this.context_of(&[condition], at)?, this.outcomes(condition, at)?);
            let happens = |set: &Set| this.is_possible(&set.intersect(&known));
            Ok(if !happens(&outcomes.fails)? { Some(true) } else { (!happens(&outcomes.holds)?).then_some(false) })
        })
    }

    /// Whether `a` and `b` are the same in `at`. If `b` is not poison, `a` can be so only through its parameters or
    /// through flags that make no difference to its value.
    pub fn is_always_equal(&self, scope: Scope, a: Value, b: Value, at: Block) -> bool {
        let question = |this: &mut Translator| {
            let known = this.context_of(&[a, b], at)?.intersect(&this.number(b, at)?.function.domain());
            let (defined, differs) = (this.number(a, at)?.function.domain(), this.equal(a, b, at)?.fails);
            Ok(Some(!this.is_possible(&known.intersect(&differs))? && !this.is_possible(&known.subtract(&defined))?))
        };
        a.ty() == b.ty() && self.ask(scope, &[a, b], at, question) == Some(true)
    }

    /// Whether the signed reading of `value` is never negative in `at`.
    pub fn is_non_negative(&self, scope: Scope, value: Value, at: Block) -> bool {
        let Some((function, known)) = self.function_at(scope, value, at, Sign::Signed) else { return false };
        self.ask(scope, &[], at, |this| {
            let zero = PwAff::constant(this.depth(at), 0);
            Ok(Some(this.is_possible(&function.lt_set(&zero).intersect(&known))?))
        }) == Some(false)
    }

    /// Whether a sum, a multiple or a truncation always fits its type, so that it could have `nsw` or `nuw`.
    pub fn never_wraps(&self, scope: Scope, inst: Inst, sign: Sign) -> bool {
        let (value, at) = (inst.value(), inst.block());
        self.ask(scope, &[value], at, |this| {
            let Some(terms) = this.flow.node(value).operation.flagged_terms(inst, sign) else { return Ok(None) };
            let (sum, (low, high)) = (this.sum(&terms, at, Some(sign))?, sign.range(bits(value)));
            let outside = sum.below(low).union(&sum.above(high)).intersect(&this.context_of(&[value], at)?);
            Ok(Some(this.is_possible(&outside)?))
        }) == Some(false)
    }

    /// 1 in every iteration in which `block` runs. It may also be 1 in others, where data decides.
    pub fn domain(&self, scope: Scope, block: Block) -> Option<Expression> {
        self.ask(scope, &[], block, |this| {
            let domain = this.domain(block)?;
            this.membership(&domain, block)
        })
    }

    /// The loop with this header, and how often that runs as a relation from the iterations around it.
    fn runs<T>(
        &self,
        scope: Scope,
        header: Block,
        question: impl FnOnce(&mut Translator, &Set, usize) -> Result<Option<T>>,
    ) -> Option<T> {
        self.ask(scope, &[], header, |this| {
            let Some(own) = this.flow.headed_by(header).filter(|_| this.is_in_scope(header)) else { return Ok(None) };
            let (last, outer) = (this.last_iterations(own)?, this.depth(header) - 1);
            question(this, &last, outer)
        })
    }

    /// How often a loop's header runs, if the loop is entered and ends. The loop must be in the scope.
    pub fn trip_count(&self, scope: Scope, header: Block) -> Option<Expression> {
        self.runs(scope, header, |this, last, outer| {
            let counters: Vec<PwAff> = (0..=outer).map(|dim| PwAff::variable(outer + 1, dim)).collect();
            let around = polly_isl::Map::from_functions(outer + 1, &counters[..outer]).intersect_domain(last);
            let count = counters[outer].add(&PwAff::constant(outer + 1, 1));
            let counts = around.reverse().apply_range(&count.to_map());
            if !counts.is_single_valued()? {
                return Ok(None);
            }
            this.expression(&counts.functions()?[0], &counts.domain(), header)
        })
    }

    /// The most times that a loop's header runs before the loop ends. The loop must be in the scope.
    pub fn max_trip_count(&self, scope: Scope, header: Block) -> Option<u128> {
        (!self.may_be_infinite(scope, header)).then_some(())?;
        let last = self.runs(scope, header, |this, last, outer| Ok(this.extremes(last, outer)?.1))?;
        u128::try_from(last + 1).ok()
    }

    /// False only if the loop with this header is proved to go round finitely often each time that it is entered.
    /// That says nothing of the loops and calls inside it, and takes no credit for `mustprogress`.
    pub fn may_be_infinite(&self, scope: Scope, header: Block) -> bool {
        let question =
            |this: &mut Translator| this.flow.headed_by(header).map(|_| this.may_be_infinite(header)).transpose();
        self.ask(scope, &[], header, question) != Some(false)
    }

    /// The pointer that `pointer` is an offset from, through addresses and through counters.
    pub fn base(&self, pointer: Value) -> Value {
        let earlier = |&pointer: &Value| match self.flow.as_ref()?.node(pointer).operation {
            Operation::Address { base, .. } | Operation::Counter { start: base, .. } => Some(base),
            Operation::Join(phi) if phi.operands().len() == 1 => Some(phi.operand(0)),
            _ => None,
        };
        std::iter::successors(Some(pointer), earlier).last().unwrap_or(pointer)
    }

    /// What `value` is made from: parameters, header phis, and the headers of their loops. This takes no isl.
    pub fn leaves(&self, value: Value) -> Vec<Value> {
        let flow = self.flow.as_ref().filter(|_| width(value.ty()).is_ok());
        flow.map_or(vec![value], |flow| flow.node(value).leaves.iter().copied().collect())
    }

    /// How many leaves a question about `value` in `at` would draw in. isl's work grows steeply with that.
    pub fn breadth(&self, value: Value, at: Block) -> usize {
        self.flow_for(&[value], at).map_or(0, |flow| flow.relevant(at, &flow.node(value).leaves).1.len())
    }

    /// Whether a leaf is a loop's header or one of its phis.
    pub fn is_counter(&self, leaf: Value) -> bool {
        self.flow.as_ref().is_some_and(|flow| flow.carried_by(leaf).is_some()) || leaf.is_block()
    }

    /// Whether `value` is a number whose definition dominates the end of `at`.
    pub fn is_available(&self, value: Value, at: Block) -> bool {
        self.flow_for(&[value], at).is_some()
    }

    /// Whether `value` is no function of anything simpler.
    pub fn is_parameter(&self, value: Value) -> bool {
        self.flow.as_ref().is_none_or(|flow| matches!(flow.node(value).operation, Operation::Unknown))
    }
}

impl Translator {
    /// The least and greatest of one dimension, over all parameters.
    pub(super) fn extremes(&self, set: &Set, dim: usize) -> Result<(Option<i128>, Option<i128>)> {
        let set = self.bounded(set)?;
        let mut pieces = Vec::new();
        for piece in set.project_out(Dim::Out, 0, dim).pieces()? {
            if !piece.is_empty()? {
                pieces.push((piece.dim_min_val(0).to_bound()?, piece.dim_max_val(0).to_bound()?));
            }
        }
        let least = pieces.iter().map(|piece| piece.0).min().flatten();
        let greatest = pieces.iter().map(|piece| piece.1).reduce(|a, b| a.zip(b).map(|(a, b)| a.max(b))).flatten();
        Ok((least, greatest))
    }
}
