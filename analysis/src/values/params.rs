//! Parameters: the values that do not change in the region, including those that it loads again and again.

use super::sources::{ParamInfo, ParamSource};
use super::state::Values;
use super::symbolic::{Answer, Atom, Need, Pointer, Poly, Symbolic, as_invariant, signed_range, width};
use crate::graph::{reachable, value_operands};
use crate::rejection::Cause;
use indexmap::IndexSet;
use itertools::Itertools;
use polly_llvm::{Inst, Opcode, TypeKind, Value};
use polly_polyhedral::model::{Invariant, Origin, Param, ParamId};

/// A name from the source or the IR, reduced to letters, digits and underscores.
pub fn readable_name(value: Value) -> Option<String> {
    let name = value.source_name().unwrap_or_else(|| value.name());
    let name: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    Some(name.trim_matches('_').to_owned()).filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))
}

fn is_division(inst: Inst) -> bool {
    matches!(inst.opcode(), Opcode::SDiv | Opcode::UDiv | Opcode::SRem | Opcode::URem)
}

impl Values<'_> {
    /// Whether `value` is the same throughout the region, provided that no store changes what it loads.
    pub fn is_invariant(&mut self, value: Value) -> bool {
        let Some(inst) = self.region.definition(value) else { return true };
        if let Some(&known) = self.invariance.get(&value) {
            return known;
        }
        self.invariance.insert(value, false);
        let answer = self.nested(|values| {
            Ok(match inst.opcode() {
                Opcode::Phi => values.find_stand_in(inst),
                Opcode::Load => values.hoist_loads && values.is_invariant(inst.operand(0)) && values.may_hoist(inst),
                _ if is_division(inst) || (inst.is_speculatable() && !inst.may_read_memory()) => {
                    value_operands(inst).into_iter().all(|operand| values.is_invariant(operand))
                }
                _ => false,
            })
        });
        self.invariance.insert(value, answer == Ok(true));
        answer == Ok(true)
    }

    /// Whether `phi` is invariant by needs that `is_assumed` accepts.
    pub fn is_invariant_given(&self, phi: Value, is_assumed: impl Fn(&Need) -> bool) -> bool {
        self.invariant_phis.iter().any(|(known, needs)| *known == phi && needs.iter().all(&is_assumed))
    }

    /// Whether it is worth assuming that nothing overwrites what `load` reads. Data, as opposed to a bound or a
    /// pointer, is not: it lies at a computed place in an array that the region writes, or is stored to outright.
    fn may_hoist(&mut self, load: Inst) -> bool {
        if !load.is_simple() || width(load.ty()).is_err() {
            return false;
        }
        let Ok(own) = self.value(load.operand(0), load.block()) else { return false };
        // Under a test on data the guard could not tell whether the source loads it.
        let (pointer, bytes) = (load.operand(0), self.module.store_size(load.ty()));
        let entry = self.region.preheader.terminator().filter(|_| self.region.definition(pointer).is_none());
        let is_readable =
            entry.is_some_and(|at| self.analyses.is_dereferenceable(self.function, pointer, 0, bytes, at));
        let is_flag =
            load.value().users().iter().all(|user| matches!(user.opcode(), Opcode::ICmp | Opcode::Trunc | Opcode::And));
        if is_flag && !is_readable && self.controller(load.block()).is_some() {
            return false;
        }
        let object = load.operand(0).underlying_object();
        let stores = self.region.all_instructions().filter(|inst| inst.opcode() == Opcode::Store).collect_vec();
        stores.into_iter().filter(|store| store.operand(1).underlying_object() == object).all(|store| {
            let tags = polly_llvm::AliasTags { scopes: false, types: true };
            let unrelated = !self.analyses.may_alias(self.function, (object, load), (object, store), tags);
            unrelated || (own.poly.as_constant().is_some() && store.operand(1) != load.operand(0))
        })
    }

    /// The values that reach `phi` through other phis of the region.
    fn phi_leaves(&self, phi: Inst) -> Vec<Value> {
        let is_phi = |value: Value| self.region.definition(value).filter(|inst| inst.opcode() == Opcode::Phi);
        let web = reachable([phi.value()], |value| {
            is_phi(value).into_iter().flat_map(|phi| self.region.incoming(phi)).map(|(operand, _)| operand)
        });
        web.into_iter().filter(|&value| is_phi(value).is_none()).collect()
    }

    /// LLVM carries a reloaded bound in a phi: its first load lies before the loop, and the others inside.
    fn find_stand_in(&mut self, phi: Inst) -> bool {
        let leaves = self.phi_leaves(phi);
        let (inside, outside): (Vec<Value>, Vec<Value>) =
            leaves.iter().partition(|&&leaf| self.region.definition(leaf).is_some());
        let alike =
            leaves.iter().map(|leaf| leaf.as_inst().map(Inst::opcode)).all_equal_value().is_ok_and(|op| op.is_some());
        let reloads = alike
            && width(phi.ty()).is_ok()
            && outside.len() <= 1
            && inside.iter().all(|&leaf| self.loads_something(leaf));
        let found = (leaves.len() == 1 || reloads) && inside.iter().all(|&leaf| self.is_invariant(leaf));
        let stand_in = outside.first().or(inside.first()).filter(|_| found);
        self.stand_ins.extend(stand_in.map(|&leaf| (phi.value(), leaf)));
        stand_in.is_some()
    }

    fn loads_something(&self, value: Value) -> bool {
        let mut open = vec![value];
        for _ in 0..32 {
            let Some(inst) = open.pop().map(|value| self.region.definition(value)) else { break };
            match inst {
                Some(inst) if inst.opcode() == Opcode::Load => return true,
                Some(inst) if inst.opcode() != Opcode::Phi => open.extend(value_operands(inst)),
                _ => {}
            }
        }
        false
    }

    /// An invariant phi: its stand-in, on the condition that all its other operands equal that.
    pub(super) fn invariant_phi(&mut self, phi: Inst) -> Answer<Symbolic> {
        let at = self.region.preheader;
        let mut value = self.value(self.stand_ins[&phi.value()], at)?;
        let number = self.address(value.clone())?.poly;
        for leaf in self.phi_leaves(phi) {
            let other = self.value(leaf, at).and_then(|other| self.address(other))?;
            for (own, reload) in params_of(&number).cartesian_product(params_of(&other.poly).collect_vec()) {
                self.params[own.index()].reloaded_as.push(reload);
            }
            let difference = Some(other.poly.minus(&number)).filter(|difference| !difference.is_zero());
            value = value.needing(&other.needs).needing(difference.map(|poly| Need { poly, range: (0, 0) }).as_slice());
        }
        self.invariant_phis.push((phi.value(), value.needs.clone()));
        Ok(value)
    }

    /// An invariant value as a parameter of its own.
    pub(super) fn opaque(&mut self, value: Value) -> Answer<Symbolic> {
        let (mut from, mut needs) = (Vec::new(), Symbolic::default());
        let mut source = ParamSource::Value(value);
        if let Some(inst) = self.region.definition(value) {
            let mut open = value_operands(inst);
            let mut seen = IndexSet::new();
            while let Some(operand) = open.pop() {
                let Some(part) = self.region.definition(operand).filter(|&part| seen.insert(part)) else { continue };
                if part.opcode() == Opcode::Phi {
                    if width(part.ty()).is_ok() {
                        needs = needs.needing(&self.value(operand, part.block())?.needs);
                    }
                    open.push(self.stand_ins[&operand]);
                } else if part.is_speculatable() && !part.may_read_memory() {
                    open.extend(value_operands(part));
                } else {
                    needs = needs.needing(&self.value(operand, part.block())?.needs);
                    from.push(*self.hoisted.get(&part).ok_or(Cause::Type)?);
                }
            }
            if inst.opcode() == Opcode::Load {
                let pointer = self.value(inst.operand(0), inst.block())?;
                let (Some(Pointer::Param(base)), Some(offset)) = (pointer.base, as_invariant(&pointer.poly)) else {
                    return Err(Cause::Load(inst));
                };
                needs = needs.needing(&pointer.needs);
                source = ParamSource::Hoisted { inst, address: Some((base, offset)) };
            } else if !inst.is_speculatable() {
                source = ParamSource::Hoisted { inst, address: None };
            }
        }
        let same_place = |known: &ParamInfo| match (&known.source, &source) {
            (
                ParamSource::Hoisted { inst: a, address: Some(x) },
                ParamSource::Hoisted { inst: b, address: Some(y) },
            ) => x == y && a.ty() == b.ty(),
            _ => false,
        };
        let param = self.params.iter().position(same_place).map(ParamId::new).unwrap_or_else(|| {
            // Facts that hold of an instruction where it stands need not hold of its copy in the guard.
            let range = match value.ty().kind() {
                TypeKind::Int(_) if self.region.definition(value).is_none() => value.known_signed_range(self.module),
                TypeKind::Int(bits) => signed_range(bits),
                _ => signed_range(64),
            };
            let is_hoisted = matches!(source, ParamSource::Hoisted { .. });
            let origin = if is_hoisted { Origin::Preloaded } else { Origin::Given { from: from.clone() } };
            self.add_param(readable_name(value), range, origin, source.clone(), from)
        });
        if let ParamSource::Hoisted { inst, .. } = source {
            self.hoisted.insert(inst, param);
        }
        Ok(match value.ty().kind() {
            TypeKind::Pointer { .. } => Symbolic { base: Some(Pointer::Param(param)), ..needs },
            _ => Symbolic { poly: Poly::atom(Atom::Param(param)), is_exact: true, ..needs },
        })
    }

    fn add_param(
        &mut self,
        name: Option<String>,
        range: (i128, i128),
        origin: Origin,
        source: ParamSource,
        from: Vec<ParamId>,
    ) -> ParamId {
        let index = self.params.len();
        // `c0`, `i0` and `p0` are the names of counters and of nameless parameters.
        let is_free = |name: &String| {
            let reserved = name.strip_prefix(['c', 'i', 'o', 'p']).is_some_and(|rest| rest.parse::<u32>().is_ok());
            !reserved && self.params.iter().all(|known| known.param.name != *name)
        };
        let names = name.into_iter().flat_map(|name| [format!("{name}_{index}"), name]).rev();
        let name = names.into_iter().find(is_free).unwrap_or(format!("p{index}"));
        let param = Param { name, range, origin, is_affine: false, is_used: false };
        self.params.push(ParamInfo { param, source, from, reloaded_as: Vec::new() });
        ParamId::new(index)
    }

    fn derived(&mut self, origin: Origin, from: Vec<ParamId>) -> ParamId {
        let known = self.params.iter().position(|known| known.param.origin == origin).map(ParamId::new);
        known.unwrap_or_else(|| self.add_param(None, signed_range(64), origin, ParamSource::Derived, from))
    }

    pub(super) fn product(&mut self, product: Invariant) -> ParamId {
        let from = product.atoms().collect();
        self.derived(Origin::Product(product), from)
    }

    pub(super) fn quotient(&mut self, of: ParamId, by: i64) -> ParamId {
        self.derived(Origin::Quotient(of, by), vec![of])
    }

    /// Notes that the model refers to `param`, and so to all that it comes from.
    pub fn use_param(&mut self, param: ParamId) {
        let info = &mut self.params[param.index()];
        if !std::mem::replace(&mut info.param.is_used, true) {
            let mut sources = info.from.clone();
            if let ParamSource::Hoisted { address: Some((base, offset)), .. } = &info.source {
                sources.extend(offset.atoms().chain([*base]));
            }
            sources.into_iter().for_each(|source| self.use_param(source));
        }
    }

    /// Notes that a bound or subscript depends on the atom, if that is a parameter.
    pub fn use_atom(&mut self, atom: Atom) {
        if let Atom::Param(param) = atom {
            self.use_param(param);
        }
    }

    /// The parameter that stands for `inst`, if the guard executes it in the region's place.
    pub fn preloaded(&self, inst: Inst) -> Option<ParamId> {
        self.hoisted.get(&inst).copied().filter(|param| self.params[param.index()].param.is_used)
    }

    /// Notes that the model refers to `invariant`, and hands it back.
    pub fn used(&mut self, invariant: Invariant) -> Invariant {
        invariant.atoms().for_each(|param| self.use_param(param));
        invariant
    }

    /// Notes that `param` is reasoned about as a number of limited size, and gives its name.
    pub(super) fn use_in_sets(&mut self, param: ParamId) -> &str {
        self.use_param(param);
        self.params[param.index()].param.is_affine = true;
        &self.params[param.index()].param.name
    }
}

fn params_of(poly: &Poly) -> impl Iterator<Item = ParamId> {
    poly.atoms().filter_map(|atom| if let Atom::Param(param) = atom { Some(param) } else { None })
}
