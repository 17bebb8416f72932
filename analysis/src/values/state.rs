//! What the analysis has found out about a region so far. The files beside this one each add a kind of question.

use super::sources::ParamInfo;
use super::symbolic::{Answer, Atom, Condition, Need, Pointer, Poly, Symbolic};
use crate::region::Region;
use crate::rejection::Cause;
use polly_isl::{PwAff, Set};
use polly_llvm::{Analyses, Block, Function, Inst, Module, Value};
use polly_polyhedral::model::ParamId;
use std::collections::HashMap;

/// How far operands are followed from one question.
const MAX_NESTING: u32 = 200;

/// Answers questions about one region, and remembers the answers.
pub struct Values<'a> {
    /// What is defined outside it is a parameter.
    pub region: &'a Region,
    pub(super) function: Function,
    pub(super) module: Module,
    pub(super) analyses: Analyses,
    /// Loads at unchanging addresses may become parameters.
    pub(super) hoist_loads: bool,
    /// Conditions that hold on entry may simplify domains.
    pub(super) use_context: bool,
    /// By [`ParamId`], in the order in which they were met.
    pub params: Vec<ParamInfo>,
    pub(super) pieces: Vec<PwAff>,
    pub(super) nesting: u32,
    pub(super) symbolic: HashMap<Value, Answer<Symbolic>>,
    pub(super) conditions: HashMap<Value, Answer<Condition>>,
    pub(super) invariance: HashMap<Value, bool>,
    /// For a phi that never changes, the operand that stands for it.
    pub stand_ins: HashMap<Value, Value>,
    /// Those that have been asked for, with what their being invariant needs.
    pub(super) invariant_phis: Vec<(Value, Vec<Need>)>,
    /// The parameter that each hoisted load became.
    pub hoisted: indexmap::IndexMap<Inst, ParamId>,
    /// The checks that are taken to pass because a length in memory is large enough.
    pub(crate) limited: Vec<Limited>,
    pub(super) origins: HashMap<Block, (Poly, Option<(Inst, bool)>)>,
    pub(super) control: Cache,
    pub(super) facts: Option<Vec<Set>>,
}

/// By block: see [`domains`](super::domains).
#[derive(Default)]
pub(super) struct Cache {
    pub(super) paths: HashMap<Block, Answer<Set>>,
    pub(super) domains: HashMap<Block, Answer<Set>>,
    pub(super) controllers: HashMap<Block, Option<Block>>,
}

/// A check that passes if `length`, which is no polynomial, is at least `least` as a signed number.
#[derive(Clone, Debug)]
pub(crate) struct Limited {
    pub block: Block,
    pub compare: Inst,
    pub length: Value,
    pub least: Poly,
}

impl<'a> Values<'a> {
    /// Translates nothing until it is asked.
    pub fn new(region: &'a Region, analyses: Analyses, options: &polly_polyhedral::Options) -> Self {
        let function = region.preheader.function();
        Values {
            region,
            function,
            module: function.module(),
            analyses,
            hoist_loads: options.hoist_invariant_loads,
            use_context: options.use_context,
            params: Vec::new(),
            pieces: Vec::new(),
            nesting: 0,
            symbolic: HashMap::new(),
            conditions: HashMap::new(),
            invariance: HashMap::new(),
            stand_ins: HashMap::new(),
            invariant_phis: Vec::new(),
            hoisted: Default::default(),
            limited: Vec::new(),
            origins: HashMap::new(),
            control: Default::default(),
            facts: None,
        }
    }

    /// `value` as seen from the block `at`.
    pub fn value(&mut self, value: Value, at: Block) -> Answer<Symbolic> {
        let symbolic = match self.symbolic.get(&value) {
            Some(known) => known.clone(),
            None => {
                // A value that is met again while it is being translated depends on itself.
                self.symbolic.insert(value, Err(Cause::Carried(value)));
                let answer = self.nested(|values| values.translate(value));
                self.symbolic.insert(value, answer.clone());
                answer
            }
        }?;
        let visible = self.region.definition(value).map_or(0, |inst| self.region.shared_depth(inst.block(), at));
        let entry = if let Some(Pointer::Row { entry, .. }) = &symbolic.base { Some(entry) } else { None };
        let polys = symbolic.needs.iter().map(|need| &need.poly).chain([&symbolic.poly]).chain(entry);
        let depth = polys.map(|poly| self.depth(poly)).max();
        match self.region.definition(value).filter(|_| depth > Some(visible)) {
            Some(inst) => self.after_loops(symbolic, inst.block(), visible),
            None => Ok(symbolic),
        }
    }

    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Answer<T>) -> Answer<T> {
        self.nesting += 1;
        let answer = if self.nesting > MAX_NESTING { Err(Cause::Complex) } else { work(self) };
        self.nesting -= 1;
        answer
    }

    /// The number of enclosing loops that `poly` needs.
    pub fn depth(&self, poly: &Poly) -> usize {
        let of_atom = |atom| match atom {
            Atom::Param(_) => 0,
            Atom::Counter(depth) => depth + 1,
            Atom::Piece(index) => self.pieces[index].dim(polly_isl::Dim::In).unwrap_or(0),
        };
        poly.atoms().map(of_atom).max().unwrap_or(0)
    }
}
