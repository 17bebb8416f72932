//! The state of the translation to isl for one scope: its counters, its parameters and what has been computed.

use super::flow::{Fact, Flow, is_defined_in};
use super::forms::{Number, Outcomes, within};
use super::sign::{Sign, bits};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use polly_isl::{PwAff, Result, Set};
use polly_llvm::{Block, Loop, TypeKind, Value};
use std::collections::HashMap;
use std::rc::Rc;

/// Sets and functions with more pieces than this are replaced by something simpler and less precise.
pub(super) const MAX_PIECES: usize = 16;

/// The loops whose iterations a question tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// Every loop of the function.
    Function,
    /// The loop with this header, and those inside it.
    Loop(Block),
}

/// Sets have one dimension for each loop of the scope around their block, which counts iterations from zero.
pub(super) struct Translator {
    pub flow: Rc<Flow>,
    scope: Option<Loop>,
    /// With the range of each, as numbers and as a set. The one at index 3 is named `p3`.
    params: IndexMap<Value, ((i128, i128), Set)>,
    /// By the depth from which they are seen.
    pub numbers: HashMap<(Value, usize), Number>,
    pub conditions: HashMap<Value, Outcomes>,
    pub facts: HashMap<Fact, Set>,
    /// By header: the iterations that a loop would have if it never ended, and those that cannot be repeated.
    pub ends: HashMap<Block, (Set, Set)>,
    pub phi_bounds: HashMap<Value, Set>,
    /// The headers of the loops whose iterations or phis are being worked out, or have proved too hard.
    pub pending: IndexSet<Block>,
}

impl Translator {
    pub fn new(flow: Rc<Flow>, scope: Scope) -> Translator {
        let scope = if let Scope::Loop(header) = scope { flow.loops.loop_of(header) } else { None };
        let (params, numbers, conditions, facts, ends, phi_bounds, pending) = Default::default();
        Translator { flow, scope, params, numbers, conditions, facts, ends, phi_bounds, pending }
    }

    /// Drops all that may have been spoilt by a failure, and gives up on the loop that it happened in.
    pub fn after_failure(self, scope: Scope, too_hard: usize) -> Translator {
        let mut pending = self.pending;
        let culprit = pending.drain(too_hard..).next_back();
        pending.extend(culprit);
        Translator { pending, ..Translator::new(self.flow, scope) }
    }

    pub fn is_in_scope(&self, block: Block) -> bool {
        self.scope.is_none_or(|scope| scope.contains(block))
    }

    /// The loops of the scope around `block`, outermost first.
    pub fn nest(&self, block: Block) -> Vec<Loop> {
        let around = std::iter::successors(self.flow.loops.loop_of(block), |inner| inner.parent());
        around.take_while(|each| self.is_in_scope(each.header())).collect_vec().into_iter().rev().collect()
    }

    pub fn depth(&self, block: Block) -> usize {
        self.nest(block).len()
    }

    pub fn shared_depth(&self, a: Block, b: Block) -> usize {
        self.nest(a).into_iter().take_while(|each| each.contains(b)).count()
    }

    /// `value` as a parameter, which stands for its latest result.
    pub fn param(&mut self, value: Value, depth: usize) -> Number {
        let (name, module) = (format!("p{}", self.params.len()), self.flow.function.module());
        let entry = self.params.entry(value);
        let index = entry.index();
        let (range, _) = entry.or_insert_with(|| {
            let is_pointer = matches!(value.ty().kind(), TypeKind::Pointer { .. });
            let range = if is_pointer { Sign::Unsigned.range(bits(value)) } else { value.known_signed_range(module) };
            (range, within(&PwAff::param(0, &name), 0, range).params())
        });
        Number { function: PwAff::param(depth, &format!("p{index}")), depth, range: Some(*range) }
    }

    pub fn param_named(&self, name: &str) -> Option<Value> {
        Some(*self.params.get_index(name.strip_prefix('p')?.parse().ok()?)?.0)
    }

    /// `set`, with each parameter in its range.
    pub fn bounded(&self, set: &Set) -> Result<Set> {
        let ranges = set.param_names()?.into_iter().filter_map(|name| self.param_named(&name));
        Ok(ranges.fold(set.clone(), |set, param| set.intersect_params(&self.params[&param].1)))
    }

    /// `set`, for any value of the parameters that `varies` picks.
    pub fn forgetting(&self, set: &Set, varies: impl Fn(Value) -> bool) -> Result<Set> {
        self.bounded(set)?.keep_params(|name| !self.param_named(name).is_some_and(&varies))
    }

    /// Whether a parameter can change within one run of the scope.
    pub fn varies(&self, value: Value) -> bool {
        match self.scope {
            Some(scope) => is_defined_in(value, scope),
            None => value.as_inst().is_some_and(|inst| self.flow.loops.loop_of(inst.block()).is_some()),
        }
    }

    pub fn is_possible(&self, set: &Set) -> Result<bool> {
        Ok(!self.bounded(set)?.is_empty()?)
    }
}
