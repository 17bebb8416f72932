//! What is known about the parameters on entry, and what the model has to assume about them.

use super::state::Values;
use super::symbolic::{Answer, Atom, Need, Poly};
use crate::graph::reachable;
use crate::rejection::{Cause, Reason, Rejection};
use itertools::Itertools;
use polly_isl::{Dim, PwAff, Set};
use polly_llvm::{Block, Opcode, Value};
use polly_polyhedral::model::{Param, ParamId, RangeAssumption, param_ranges};
use std::collections::{HashMap, HashSet};

/// How many dominating blocks are searched for facts.
const MAX_DOMINATORS: usize = 24;
const MAX_ASSUMED_PIECES: usize = 12;
/// A loop that needs a size above this to run at all is a special case, and not simply assumed to run.
const MAX_LEAST_SIZE: i128 = 16;

/// Collects the conditions under which the answers that a model uses are true.
#[derive(Default)]
pub(crate) struct Assumptions {
    /// Parameter sets in which some answer is wrong.
    forbidden: Vec<Set>,
    pub ranges: Vec<RangeAssumption>,
    imposed: HashSet<(Need, Block)>,
    unconditional: indexmap::IndexSet<Need>,
    counter_ranges: HashMap<Block, Option<(i128, i128)>>,
    /// The blocks that end in a check, each with the needs that are not affine and make it pass.
    pub checks: Vec<(Block, Vec<RangeAssumption>)>,
}

impl Values<'_> {
    /// What dominating branches and `llvm.assume` say about the parameters that are in use so far.
    pub fn context(&mut self) -> Set {
        if self.facts.is_none() {
            let before = self.params.iter().map(|info| (info.param.is_used, info.param.is_affine)).collect_vec();
            let facts = if self.use_context { self.find_facts() } else { Vec::new() };
            for (index, info) in self.params.iter_mut().enumerate() {
                (info.param.is_used, info.param.is_affine) = before.get(index).copied().unwrap_or_default();
            }
            // These conditions were translated without marking their parameters, so none may be reused.
            self.conditions.retain(|value, _| self.region.definition(*value).is_some());
            self.facts = Some(facts);
        }
        let in_use = |name: &String| self.params.iter().any(|info| info.param.is_affine && info.param.name == *name);
        let relevant =
            self.facts.iter().flatten().filter(|fact| fact.param_names().is_ok_and(|names| names.iter().all(in_use)));
        relevant.fold(Set::any_params(), |all, fact| all.intersect(fact))
    }

    fn find_facts(&mut self) -> Vec<Set> {
        let (dominators, at) = (self.analyses.dominators(self.function), self.region.preheader);
        let mut known: Vec<(Value, bool)> = Vec::new();
        for block in std::iter::successors(Some(at), |&block| dominators.idom(block)).take(MAX_DOMINATORS) {
            let assumed =
                block.instructions().into_iter().filter(|inst| inst.intrinsic_name().as_deref() == Some("llvm.assume"));
            known.extend(assumed.map(|assume| (assume.operand(0), true)));
            if let [from] = block.predecessors()[..]
                && let Some(branch) = from.terminator().filter(|end| end.opcode() == Opcode::Br)
            {
                known.extend(branch.condition().map(|tested| (tested, branch.successors()[0] == block)));
            }
        }
        let mut facts = Vec::new();
        while let Some((tested, holds)) = known.pop() {
            let Some(inst) = tested.as_inst() else { continue };
            let is_constant =
                |index: usize, value: bool| inst.operand(index).as_const_int() == Some(-i128::from(value));
            match (inst.opcode(), holds) {
                (Opcode::And, true) | (Opcode::Or, false) => {
                    known.extend([0, 1].map(|index| (inst.operand(index), holds)))
                }
                (Opcode::Select, true) if is_constant(2, false) => {
                    known.extend([0, 1].map(|index| (inst.operand(index), holds)))
                }
                (Opcode::Select, false) if is_constant(1, true) => {
                    known.extend([0, 2].map(|index| (inst.operand(index), holds)))
                }
                (Opcode::ICmp, _) => {
                    let condition = self.condition(tested, at).ok();
                    let condition =
                        condition.filter(|condition| condition.needs.iter().all(|need| self.holds_by_limits(need)));
                    let set = condition
                        .map(|condition| if holds { condition } else { condition.negated() }.set.params().coalesce());
                    facts.extend(set.filter(|set| set.piece_count() == Ok(1)).map(|set| set.drop_unused_params()));
                }
                _ => {}
            }
        }
        facts
    }

    /// Whether a need about one parameter holds for all the values that the guard lets through.
    fn holds_by_limits(&self, need: &Need) -> bool {
        let Ok((&[Atom::Param(param)], scale @ (1 | -1))) =
            need.poly.terms().filter(|(atoms, _)| !atoms.is_empty()).exactly_one()
        else {
            return false;
        };
        let (low, high) = self.params[param.index()].param.limited_range();
        [low, high]
            .iter()
            .all(|end| (need.range.0..=need.range.1).contains(&(scale * end + need.poly.coefficient(&[]))))
    }

    /// The bounds of every parameter that `set` mentions.
    pub fn ranges_for(&self, set: &Set) -> Answer<Set> {
        let params: Vec<Param> = self.params.iter().map(|info| info.param.clone()).collect();
        Ok(param_ranges(&params, &set.param_names()?))
    }
}

impl Assumptions {
    pub fn forbid(&mut self, instances: &Set) {
        self.forbidden.push(instances.params());
    }

    /// Whether the guard makes sure of a need that is about the parameters alone.
    pub fn always_holds(&self, need: &Need) -> bool {
        self.unconditional.contains(need)
    }

    /// The first of the parameters that are assumed to equal `param`, as a reload equals the first load.
    pub fn representative(&self, param: ParamId) -> ParamId {
        let equal = reachable([param], |known| {
            let pairs = self.unconditional.iter().filter_map(|need| match need.poly.terms().collect_vec()[..] {
                [(&[Atom::Param(a)], x), (&[Atom::Param(b)], y)] if x == -y => Some([a, b]),
                _ => None,
            });
            pairs.filter(move |pair| pair.contains(&known)).flatten()
        });
        equal.into_iter().min().unwrap_or(param)
    }

    /// Assumes `needs` wherever `block` runs.
    pub fn impose(&mut self, values: &mut Values, needs: &[Need], block: Block) -> Answer<()> {
        let depth = values.region.depth(block);
        for need in needs {
            let (low, high) = need.range;
            let twin = values.region.twin(block).unwrap_or(block);
            if !self.imposed.insert((need.clone(), twin)) {
                continue;
            }
            let reach = self.interval(values, &need.poly, block)?;
            let (may_sink, may_rise) = reach.map_or((true, true), |reach| (reach.0 < low, reach.1 > high));
            if !may_sink && !may_rise {
                continue;
            }
            let is_equality = low == high && values.depth(&need.poly) == 0;
            let domain = if is_equality { Set::universe(depth) } else { values.domain(block)? };
            self.unconditional.extend(is_equality.then(|| need.clone()));
            match values.affine(&need.poly, depth) {
                Ok(function) => {
                    let below = may_sink.then(|| function.lt_set(&PwAff::constant(depth, low)));
                    let above = (may_rise && high < i128::MAX).then(|| PwAff::constant(depth, high).lt_set(&function));
                    below.into_iter().chain(above).for_each(|outside| self.forbid(&outside.intersect(&domain)));
                }
                Err(Cause::NonLinear) => {
                    self.ranges.push(RangeAssumption {
                        domain,
                        terms: values.affine_terms(&need.poly, depth)?,
                        range: need.range,
                    });
                }
                Err(other) => return Err(other),
            }
        }
        Ok(())
    }

    /// Cheap bounds on `poly` in `block`, which settle most needs without a question about sets.
    fn interval(&mut self, values: &mut Values, poly: &Poly, block: Block) -> Answer<Option<(i128, i128)>> {
        let mut sum = (0, 0);
        for (atoms, coefficient) in poly.terms() {
            let mut product = (coefficient, coefficient);
            for &atom in atoms {
                let range = match atom {
                    Atom::Param(param) => {
                        values.use_in_sets(param);
                        Some(values.params[param.index()].param.limited_range())
                    }
                    Atom::Counter(depth) => self.counter_range(values, values.region.nest(block)[depth])?,
                    Atom::Piece(_) => None,
                };
                let Some(range) = range.filter(|&range| {
                    polly_polyhedral::program::fits(range) && polly_polyhedral::program::fits(product)
                }) else {
                    return Ok(None);
                };
                product = polly_polyhedral::program::Op::Mul.range(product, range);
            }
            if product.0 < -(1 << 100) || product.1 > 1 << 100 {
                return Ok(None);
            }
            sum = (sum.0 + product.0, sum.1 + product.1);
        }
        Ok(Some(sum))
    }

    fn counter_range(&mut self, values: &mut Values, header: Block) -> Answer<Option<(i128, i128)>> {
        if let Some(&known) = self.counter_ranges.get(&header) {
            return Ok(known);
        }
        let (domain, counter) = (values.domain(header)?.remove_divs(), values.region.depth(header) - 1);
        let bounded = domain.intersect_params(&values.ranges_for(&domain)?);
        let range = bounded.dim_min_val(counter).to_bound()?.zip(bounded.dim_max_val(counter).to_bound()?);
        self.counter_ranges.insert(header, range);
        Ok(range)
    }

    /// Assumes what the domains take for granted, and gives the reasons why some cannot be had.
    pub fn impose_control(&mut self, values: &mut Values) -> impl Iterator<Item = Rejection> {
        let region = values.region;
        let blocks = region.blocks.iter().copied().filter(move |&block| block != region.exit);
        blocks.filter_map(move |block| Some(region.blame_branch(block, self.impose_branch(values, block).err()?)))
    }

    fn impose_branch(&mut self, values: &mut Values, block: Block) -> Answer<()> {
        let region = values.region;
        let on_data = values.branches_on_data(block);
        for next in block.successors().into_iter().unique() {
            let is_side_exit = region.is_side_exit(next);
            if !is_side_exit && !region.blocks.contains(&next) {
                continue;
            }
            // An edge that repeats or leaves a loop must not depend on any test of data within that loop.
            if let Some(header) = region.ended_iteration(block, next).filter(|_| !is_side_exit) {
                if values.controller(block) != values.controller(header) {
                    return Err(Cause::Branch(None));
                }
            } else if on_data && !is_side_exit {
                continue;
            }
            if is_side_exit {
                let (taken, known) = (values.failure(block, next)?, self.ranges.len());
                self.impose(values, &taken.needs, block)?;
                self.forbid(&values.domain(block)?.intersect(&taken.set));
                self.checks.push((block, self.ranges[known..].to_vec()));
            } else if region.successors(block).len() > 1 {
                let taken = values.branch(block, next)?;
                self.impose(values, &taken.needs, block)?;
            }
        }
        if region.is_header(block) {
            let entered = values.domain(region.entering(block))?;
            self.forbid(&values.iterations(block, &entered)?.1);
        }
        Ok(())
    }

    /// The parameters for which nothing forbidden happens and the deepest loops run. Sizes too small for that gain
    /// nothing anyway, and leaving them out spares every later stage their special cases.
    pub fn finish(&self, values: &mut Values) -> Result<Set, Rejection> {
        let stop = |cause: Cause| {
            if let Cause::Isl(error) = cause { error.into() } else { Rejection::from(Reason::Assumptions) }
        };
        let region = values.region;
        let context = values.context();
        let mut assumed = Set::any_params();
        let deepest = region.headers().map(|header| region.depth(header)).max();
        let is_deepest = |block: &Block| Some(region.depth(*block)) == deepest;
        for block in region.headers().filter(is_deepest) {
            let domain = values.domain(block).map_err(stop)?;
            let runs = domain.params().intersect(&assumed);
            for (index, name) in runs.param_names()?.iter().enumerate() {
                let value = runs.as_tuple().move_dims(Dim::Out, 0, Dim::Param, index, 1);
                let is_size = value.dim_max_val(0).to_bound()?.is_none()
                    && values.params.iter().any(|info| info.param.name == *name && info.param.range.1 > 1);
                if let Some(least) =
                    value.dim_min_val(0).to_bound()?.filter(|least| is_size && least.abs() <= MAX_LEAST_SIZE)
                {
                    assumed = assumed.intersect(&PwAff::constant(0, least).le_set(&PwAff::param(0, name)).params());
                }
            }
        }
        for forbidden in &self.forbidden {
            let known = context.intersect(&assumed).intersect(&values.ranges_for(forbidden).map_err(stop)?);
            if forbidden.is_disjoint(&known)? {
                continue;
            }
            assumed = assumed.subtract(&forbidden.intersect(&known).coalesce().gist(&known)).coalesce();
            if assumed.piece_count()? > MAX_ASSUMED_PIECES {
                return Err(Reason::Assumptions.into());
            }
        }
        let possible = assumed.intersect(&context).intersect(&values.ranges_for(&assumed).map_err(stop)?);
        if possible.is_empty()? { Err(Reason::Assumptions.into()) } else { Ok(assumed.drop_unused_params()) }
    }
}
