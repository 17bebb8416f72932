//! Which memory may overlap, as far as LLVM's alias analysis can tell. The guard tests the rest.

use super::builder::{Builder, Built};
use super::links::Recipe;
use super::operations::Role;
use crate::graph::reachable;
use crate::names;
use crate::rejection::{Reason, Rejection};
use crate::types::alias_tags;
use crate::values::{ParamSource, Pointer, as_invariant, readable_name};
use indexmap::IndexMap;
use itertools::Itertools;
use polly_llvm::{AliasTags, Block, Inst, Opcode, TypeKind, Value};
use polly_polyhedral::model::*;

/// For each array in use, one access for each different thing that alias analysis could learn from it.
pub(super) struct Witnesses {
    of: IndexMap<ArrayId, Vec<(Value, Inst, bool)>>,
    /// Scopes that are declared inside the region hold for one iteration only.
    use_scopes: bool,
}

impl Builder<'_> {
    pub(super) fn witnesses(&self, statements: &[Statement]) -> Witnesses {
        let mut of: IndexMap<ArrayId, Vec<(Value, Inst, bool)>> = IndexMap::new();
        let in_use = statements.iter().flat_map(Statement::accesses).map(|(_, access)| access.array).collect_vec();
        let tags = |inst: Inst| ["tbaa", "alias.scope", "noalias"].map(|kind| inst.metadata(kind));
        for (&(inst, is_write), located) in
            self.located.iter().filter(|(_, located)| in_use.contains(&located.access.array))
        {
            let known = of.entry(located.access.array).or_default();
            if !known
                .iter()
                .any(|&(base, other, writes)| (base, writes) == (located.base, is_write) && tags(other) == tags(inst))
            {
                known.push((located.base, inst, is_write));
            }
        }
        let declares = |inst: &Inst| inst.intrinsic_name().as_deref() == Some("llvm.experimental.noalias.scope.decl");
        Witnesses { of, use_scopes: !self.roles.keys().any(declares) }
    }

    pub(super) fn overlaps(&self, witnesses: &Witnesses) -> Vec<(ArrayId, ArrayId)> {
        let conflict = |(a, b): (&(Value, Inst, bool), &(Value, Inst, bool))| {
            let tags = AliasTags { scopes: witnesses.use_scopes, ..alias_tags(a.1) };
            (a.2 || b.2) && self.analyses.may_alias(self.function, (a.0, a.1), (b.0, b.1), tags)
        };
        let pairs = witnesses.of.iter().tuple_combinations();
        pairs
            .filter(|((_, a), (_, b))| a.iter().cartesian_product(*b).any(conflict))
            .map(|((a, _), (b, _))| (*a, *b))
            .collect()
    }

    /// The arrays whose writes may change what `load` reads through `base`, if the guard makes the load. It then comes
    /// before every store, and the source's saw none of another type.
    pub(super) fn writers(&self, witnesses: &Witnesses, base: Value, load: Inst) -> Vec<ArrayId> {
        self.writers_given(witnesses, (base, load), true)
    }

    fn writers_given(&self, witnesses: &Witnesses, load: (Value, Inst), types: bool) -> Vec<ArrayId> {
        let tags = AliasTags { scopes: witnesses.use_scopes, types };
        let clobbers = |&(other, store, is_write): &(Value, Inst, bool)| {
            is_write && self.analyses.may_alias(self.function, load, (other, store), tags)
        };
        witnesses.of.iter().filter(|(_, accesses)| accesses.iter().any(clobbers)).map(|(array, _)| *array).collect()
    }

    /// Whether an access through `base` could be one to `errno`, which the region's math calls write.
    pub(super) fn may_be_errno(&self, base: Value, access: Inst) -> bool {
        let mut calls = self.roles.iter().filter(|(_, role)| matches!(role, Role::Math(_)));
        let ty = if access.opcode() == Opcode::Store { access.operand(0).ty() } else { access.ty() };
        let is_small = matches!(ty.kind(), TypeKind::Int(..=32) | TypeKind::Void);
        is_small && calls.any(|(&call, _)| self.analyses.call_may_touch(self.function, call, (base, access)))
    }

    pub(super) fn mark_errno_arrays(&mut self, witnesses: &Witnesses) {
        for (array, accesses) in &witnesses.of {
            let may_be = accesses.iter().any(|&(base, access, _)| self.may_be_errno(base, access));
            if let Place::Memory(layout) = &mut self.arrays[array.index()].place {
                layout.may_be_errno = may_be;
            }
        }
    }

    /// An indirect read must see nothing that the region writes. The guard tests that by the range
    /// of a narrow index, or else by a scan.
    pub(super) fn watch_gathers(&mut self, witnesses: &Witnesses) -> Built<(Vec<Watched>, Vec<Gather>)> {
        let (mut watched, mut gathers) = (Vec::new(), Vec::new());
        for load in self.used_gathers.clone().into_iter().sorted_by_key(|&load| self.region.position(load)) {
            let pointer = load.operand(0);
            let writers = self.writers_given(witnesses, (pointer.underlying_object(), load), alias_tags(load).types);
            if self.may_be_errno(pointer.underlying_object(), load) {
                return Err(Reason::ReadsErrno(names::array(load)).at(load));
            }
            let Some(&first) = writers.first() else { continue };
            let Some((base, begin, end)) = self.table_span(load) else {
                // A scan cannot speak for rows, and would only fail for the array that it reads from.
                let is_own = |array: &ArrayId| {
                    witnesses.of[array].iter().any(|own| own.0.underlying_object() == pointer.underlying_object())
                };
                let has_rows = |array: &ArrayId| self.arrays[array.index()].layout().is_some_and(Layout::has_rows);
                if writers.iter().any(|array| is_own(array) || has_rows(array))
                    || crate::values::width(pointer.ty()).is_err()
                {
                    let written = writers.iter().copied().find(is_own).unwrap_or(first);
                    let &(_, store, _) = witnesses.of[&written].iter().max_by_key(|own| own.2).expect("it is accessed");
                    return Err(Rejection::of_indirect_read(load, store));
                }
                let (operation, bytes) = (self.recipe(Recipe::Clone(load)), self.module.store_size(load.ty()) as i64);
                gathers.push(Gather { operation, pointer: self.element(pointer.ty()), bytes, writers });
                continue;
            };
            watched.push(Watched {
                name: readable_name(pointer.underlying_object()).unwrap_or_default(),
                base,
                begin,
                end,
                writers,
            });
        }
        Ok((watched, gathers))
    }

    fn table_span(&mut self, load: Inst) -> Option<(ParamId, Invariant, Invariant)> {
        const MAX_TABLE_BYTES: i128 = 1 << 20;
        let gep = load.operand(0).gep_parts(self.module)?;
        let table = self.values.value(gep.base, load.block()).ok().filter(|table| table.needs.is_empty())?;
        let (Some(Pointer::Param(base)), Some(offset)) = (table.base, as_invariant(&table.poly)) else { return None };
        let (mut low, mut high) = (i128::from(gep.constant), i128::from(gep.constant));
        for (index, scale) in gep.terms {
            let (least, greatest) = index.known_signed_range(self.module);
            let ends = [least, greatest].map(|end| end.clamp(i64::MIN.into(), i64::MAX.into()) * i128::from(scale));
            (low, high) = (low.checked_add(ends[0].min(ends[1]))?, high.checked_add(ends[0].max(ends[1]))?);
        }
        high.checked_sub(low).filter(|&span| span <= MAX_TABLE_BYTES)?;
        self.values.use_param(base);
        let (offset, bytes) = (self.values.used(offset), i128::from(self.module.store_size(load.ty())));
        Some((base, offset.plus(&Invariant::constant(low)), offset.plus(&Invariant::constant(high + bytes))))
    }

    /// What the guard preloads must not be overwritten.
    pub(super) fn watch_preloads(&self, witnesses: &Witnesses) -> Built<IndexMap<ParamId, Watched>> {
        let mut watched: IndexMap<ParamId, Watched> = IndexMap::new();
        for (&load, &param) in self.values.hoisted.iter().filter(|(load, _)| self.values.preloaded(**load).is_some()) {
            let info = &self.values.params[param.index()];
            let ParamSource::Hoisted { address: Some((base, offset)), .. } = &info.source else { continue };
            let pointer = self.values.params[base.index()].value().unwrap_or(load.operand(0));
            if offset.is_zero() && self.may_be_errno(pointer, load) {
                return Err(Reason::ReadsErrno(names::memory(load)).at(load));
            }
            let end = offset.plus(&Invariant::constant(self.module.store_size(load.ty()).into()));
            let fresh =
                Watched { name: info.param.name.clone(), base: *base, begin: offset.clone(), end, writers: Vec::new() };
            let known = watched.entry(param).or_insert(fresh);
            known.writers =
                known.writers.iter().copied().chain(self.writers(witnesses, pointer, load)).unique().collect();
        }
        Ok(watched)
    }

    /// A local array is dead after the region if nothing else touches it and the region runs once.
    pub(super) fn mark_local_arrays(&mut self, witnesses: &Witnesses) {
        let runs_once =
            self.analyses.loops(self.function).loop_of(self.region.preheader).is_none() && !self.is_on_a_cycle();
        for (array, accesses) in witnesses.of.iter().filter(|_| runs_once) {
            let base = accesses[0].0;
            let is_local = base.as_inst().is_some_and(|inst| {
                inst.opcode() == Opcode::Alloca || self.calls(inst, &["malloc", "calloc", "_Znwm", "_Znam"])
            });
            if is_local && self.is_only_accessed_as(base, *array) {
                self.arrays[array.index()].live_out = false;
            }
        }
    }

    /// Whether control can come back to the region, through a cycle that is no natural loop.
    fn is_on_a_cycle(&self) -> bool {
        let reached = reachable([self.region.exit], Block::successors);
        self.region.blocks.iter().any(|block| *block != self.region.exit && reached.contains(block))
    }

    fn is_only_accessed_as(&self, pointer: Value, array: ArrayId) -> bool {
        pointer.users().into_iter().all(|user| {
            let is_ours =
                |is_write| self.located.get(&(user, is_write)).is_some_and(|located| located.access.array == array);
            match (user.opcode(), user.intrinsic_name().as_deref()) {
                (Opcode::GetElementPtr, _) => self.is_only_accessed_as(user.value(), array),
                (Opcode::Load, _) => is_ours(false),
                // Nothing can see what is stored outside the region, unless it is the address itself.
                (Opcode::Store, _) => user.operand(0) != pointer,
                (_, Some("llvm.lifetime.start" | "llvm.lifetime.end" | "llvm.memset")) => true,
                (_, Some("llvm.memcpy" | "llvm.memmove")) => user.operand(1) != pointer || is_ours(false),
                (Opcode::ICmp, _) => true,
                _ => self.calls(user, &["free", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"]),
            }
        })
    }

    fn calls(&self, inst: Inst, names: &[&str]) -> bool {
        let is_call = matches!(inst.opcode(), Opcode::Call | Opcode::Invoke);
        is_call && self.analyses.library_function(self.function, inst).is_some_and(|name| names.contains(&&*name))
    }
}
