//! Decides when, and in what order, the guard may execute the loads that became parameters.
//!
//! ```text
//! for (i = 0; i < m->rows; i++)           rows = m->rows;
//!   for (j = 0; j < m->cols; j++)   =>    cols = rows > 0 ? m->cols : 0;
//!     m->data[...] = ...                  data = rows > 0 && cols > 0 ? m->data : 0;
//! ```
//!
//! A load may run early if its address is known to be readable, or if the source is sure to run it too. "Sure"
//! must rest only on values that the guard already has, and that no store can have changed before the source gets
//! to the load: the test that nothing overwrites them comes later, as it needs them all.

use super::builder::{Builder, Built, expected};
use crate::graph::reachable;
use crate::names;
use crate::rejection::Reason;
use crate::values::{Atom, ParamSource, Pointer, Poly, as_invariant};
use indexmap::IndexMap;
use itertools::Itertools;
use polly_isl::{PwAff, Set};
use polly_llvm::{Block, Inst, Opcode};
use polly_polyhedral::model::*;

/// Whether `load` reads a scalar dummy argument, by flang's tag for those. It is readable unless it is absent.
fn is_fortran_scalar(load: Inst) -> bool {
    let first = |node: polly_llvm::Metadata| node.operands().first().copied().flatten();
    let name = load.metadata("tbaa").and_then(first).and_then(first).and_then(|name| name.as_str());
    load.operand(0).is_argument() && name.is_some_and(|name| name.starts_with("dummy arg data"))
}

impl Builder<'_> {
    pub(super) fn preloads(&mut self, assumed: &Set, watched: &IndexMap<ParamId, Watched>) -> Built<Vec<Preload>> {
        let region = self.region;
        let hoisted = self.values.hoisted.keys().filter_map(|&inst| Some((inst, self.values.preloaded(inst)?)));
        let mut waiting = hoisted.sorted_by_key(|&(inst, _)| region.position(inst)).collect_vec();
        let mut preloads: Vec<Preload> = Vec::new();
        while let Some(&(first, _)) = waiting.first() {
            let mut found = None;
            for &(inst, param) in &waiting {
                found = self.preload(inst, param, assumed, &preloads, watched)?;
                if found.is_some() {
                    break;
                }
            }
            let refusal = || Reason::UnsafePreload(names::memory(first)).at(first);
            let preload = found.ok_or_else(refusal)?;
            waiting.retain(|&(_, param)| param != preload.param);
            preloads.push(preload);
        }
        Ok(preloads)
    }

    /// The loads that `params` come from, with those that are assumed to agree with them if `with_reloads`.
    fn loads_behind(&self, params: impl IntoIterator<Item = ParamId>, with_reloads: bool) -> Vec<ParamId> {
        let all = reachable(params, |param| {
            let info = &self.values.params[param.index()];
            info.from.iter().chain(info.reloaded_as.iter().filter(|_| with_reloads)).copied()
        });
        all.into_iter().filter(|param| self.values.params[param.index()].param.origin == Origin::Preloaded).collect()
    }

    fn named(&self, names: &[String]) -> Vec<ParamId> {
        self.values.params.iter().positions(|info| names.contains(&info.param.name)).map(ParamId::new).collect()
    }

    /// The preload of `param` on the strength of `inst`, if that can come after `done`.
    fn preload(
        &mut self,
        inst: Inst,
        param: ParamId,
        assumed: &Set,
        done: &[Preload],
        watched: &IndexMap<ParamId, Watched>,
    ) -> Built<Option<Preload>> {
        let info = self.values.params[param.index()].clone();
        let is_ready = |builder: &Self, params: Vec<ParamId>| {
            builder.loads_behind(params, false).iter().all(|load| done.iter().any(|preload| preload.param == *load))
        };
        let address = if let ParamSource::Hoisted { address, .. } = &info.source { address.clone() } else { None };
        let inputs =
            address.iter().flat_map(|(base, offset)| offset.atoms().chain([*base])).chain(info.from.iter().copied());
        let from = inputs.unique().collect_vec();
        if !is_ready(self, from.clone()) {
            return Ok(None);
        }
        let (requires, reached) = (Set::any_params(), Set::any_params());
        let unconditional = Preload { param, from: from.clone(), requires, checks: Vec::new(), reached };
        if address.as_ref().is_some_and(|(base, offset)| self.is_readable(*base, offset, inst)) {
            return Ok(Some(unconditional));
        }
        if let Some((base, _)) =
            address.as_ref().filter(|_| is_fortran_scalar(inst) && self.values.controller(inst.block()).is_some())
        {
            let pointer = expected(self.values.affine(&Poly::atom(Atom::Param(*base)), 0))?;
            let requires = PwAff::constant(0, 0).lt_set(&pointer).params();
            return Ok(Some(Preload { requires, ..unconditional }));
        }
        if address.is_some_and(|(base, offset)| self.was_just_read(base, &offset, inst)) {
            // The base may be a reload, which is only as good as the first load once the two are seen to agree.
            let requires = assumed.keep_params(|name| is_ready(self, self.named(&[name.to_owned()])))?.coalesce();
            return Ok(Some(Preload { requires, ..unconditional }));
        }
        let block = inst.block();
        if self.values.controller(block).is_some() {
            return Ok(None);
        }

        let domain = expected(self.values.domain(block))?;
        let first = domain.intersect(&self.first_iteration(block, self.region.depth(block))?);
        // Several loads may share the parameter, and it must have its value if any of them runs.
        let mut needed = domain.params();
        for other in
            self.values.hoisted.iter().filter(|(_, own)| **own == param).map(|(other, _)| other.block()).collect_vec()
        {
            needed = needed.union(&expected(self.values.domain(other))?.params());
        }
        let valid = assumed.intersect(&self.values.context());
        let is_loaded = |name: &str| is_ready(self, self.named(&[name.to_owned()]));
        let (needed, at_first) = (needed.intersect(&valid).coalesce(), first.params().intersect(&valid).coalesce());
        let is_first = needed.is_subset(&at_first)?;
        let sure = if is_first { at_first } else { domain.params().intersect(&valid) };
        let reached = sure.keep_params(is_loaded)?.coalesce();
        // The first iteration never depends on a later load. Others may seem not to, only thanks to the assumptions.
        let is_settled = is_first || is_ready(self, self.named(&domain.used_params()?));
        if !is_settled || !reached.intersect(&valid).is_subset(&sure)? || !needed.is_subset(&reached)? {
            return Ok(None);
        }

        let requires = valid.keep_params(is_loaded)?.coalesce();
        let outermost = self.region.nest(block).first().filter(|_| !is_first);
        let horizon = outermost.map_or(self.region.position(inst), |&header| self.region.loop_end(header));
        // Lengths are tested only after all preloads.
        if self.values.limited.iter().any(|check| self.region.end(check.block) <= horizon) {
            return Ok(None);
        }
        let checks = self.checks_before(horizon, is_first.then_some(block), &valid)?;
        for check in &checks {
            let mut inputs = self.named(&check.domain.used_params()?);
            for (factor, function) in &check.terms {
                inputs.extend(factor.atoms().chain(self.named(&function.to_map().pairs().used_params()?)));
            }
            if !is_ready(self, inputs) {
                return Ok(None);
            }
        }
        let mut trusted = [from.clone(), self.named(&reached.gist(&requires).used_params()?)].concat();
        if !self.assumptions.checks.is_empty() {
            trusted.extend(done.iter().map(|preload| preload.param));
        }
        let writers = self
            .loads_behind(trusted, true)
            .into_iter()
            .filter(|load| *load != param)
            .filter_map(|load| watched.get(&load));
        let writers = writers.flat_map(|watched| &watched.writers).collect_vec();
        let early_stores =
            self.located.iter().filter(|((store, is_write), _)| *is_write && self.region.position(*store) < horizon);
        let is_safe = early_stores.into_iter().all(|(_, store)| !writers.contains(&&store.access.array));
        Ok(is_safe.then_some(Preload { param, from, requires, checks, reached }))
    }

    /// The points of `block` at which the `loops` outermost loops around it are in their first iteration.
    fn first_iteration(&mut self, block: Block, loops: usize) -> Built<Set> {
        let dims = self.region.depth(block);
        let mut first = Set::universe(dims);
        for (depth, &header) in self.region.nest(block)[..loops].iter().enumerate() {
            let origin = self.values.origin(header).0;
            first =
                first.intersect(&PwAff::variable(dims, depth).eq_set(&expected(self.values.affine(&origin, dims))?));
        }
        Ok(first)
    }

    /// What makes the checks pass that lie before `horizon`, or only those before the first run of `until`.
    fn checks_before(&mut self, horizon: usize, until: Option<Block>, valid: &Set) -> Built<Vec<RangeAssumption>> {
        let (region, mut all) = (self.region, Vec::new());
        for (block, ranges) in self.assumptions.checks.clone() {
            for range in ranges.into_iter().filter(|_| region.end(block) <= horizon) {
                let early = self.first_iteration(block, until.map_or(0, |until| region.shared_depth(block, until)))?;
                all.push(RangeAssumption { domain: range.domain.intersect(&early).gist_params(valid), ..range });
            }
        }
        Ok(all)
    }

    /// Whether the code on the way into the region loads the same bytes, with no call since that could free them.
    fn was_just_read(&mut self, base: ParamId, offset: &Invariant, load: Inst) -> bool {
        const MAX_BLOCKS: usize = 8;
        let way_in = std::iter::successors(Some(self.region.preheader), |block| {
            block.predecessors().into_iter().exactly_one().ok()
        });
        let earlier = way_in.take(MAX_BLOCKS).flat_map(|block| block.instructions().into_iter().rev());
        let earlier = earlier
            .take_while(|inst| !matches!(inst.opcode(), Opcode::Call | Opcode::Invoke) || !inst.may_write_memory());
        earlier.filter(|inst| inst.opcode() == Opcode::Load && inst.ty() == load.ty()).any(|first| {
            self.values.value(first.operand(0), self.region.preheader).is_ok_and(|place| {
                let is_same = |own| self.assumptions.representative(own) == self.assumptions.representative(base);
                matches!(place.base, Some(Pointer::Param(own)) if is_same(own))
                    && place.needs.is_empty()
                    && as_invariant(&place.poly).as_ref() == Some(offset)
            })
        })
    }

    fn is_readable(&self, base: ParamId, offset: &Invariant, load: Inst) -> bool {
        let pointer =
            self.values.params[base.index()].value().filter(|&pointer| self.region.definition(pointer).is_none());
        let offset = offset.as_constant().and_then(|offset| i64::try_from(offset).ok());
        let (Some(pointer), Some(offset), Some(at)) = (pointer, offset, self.region.preheader.terminator()) else {
            return false;
        };
        !crate::target::is_sanitized(self.function)
            && self.analyses.is_dereferenceable(self.function, pointer, offset, self.module.store_size(load.ty()), at)
    }
}
