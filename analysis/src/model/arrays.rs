//! Groups the region's loads, stores and block copies into arrays, and gives each its subscripts.

use super::builder::{Builder, Located};
use super::delinearize::{self, Split};
use super::links::Recipe;
use super::operations::Role;
use crate::names;
use crate::rejection::{Cause, Reason, Rejection};
use crate::values::{Answer, Atom, Need, ParamInfo, Pointer, Poly, Symbolic, as_invariant, readable_name, varies};
use indexmap::IndexMap;
use itertools::Itertools;
use num_integer::gcd;
use polly_isl::Set;
use polly_llvm::{Inst, Type, TypeKind, Value};
use polly_polyhedral::model::*;

/// An access may cover this many cells of its array.
const MAX_WIDTH: i64 = 16;

/// A load, a store, or one side of a block copy.
pub(super) struct Site {
    pub inst: Inst,
    pub is_write: bool,
    pub base: Pointer,
    pub offset: Poly,
    pub ty: Type,
    pub domain: Set,
    pub depth: usize,
}

/// A site with its row, if it has one, and its subscripts.
type Member<'a> = (&'a Site, Option<Poly>, Vec<Poly>);

/// Accesses with the same key may belong to one array.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum BaseKey {
    Pointer(ParamId),
    Rows(ParamId),
}

impl Builder<'_> {
    pub(super) fn site(&mut self, inst: Inst, pointer: Value, ty: Type, is_write: bool) -> Answer<Site> {
        let block = inst.block();
        let Symbolic { base, poly, needs, .. } = self.values.value(pointer, block)?;
        let bytes = self.module.store_size(ty);
        if bytes == 0 || ty.kind() == TypeKind::Other && self.module.alloc_size(ty) != bytes {
            return Err(Cause::Type);
        }
        self.assumptions.impose(&mut self.values, &needs, block)?;
        let (domain, depth) = (self.values.domain(block)?, self.region.depth(block));
        Ok(Site { inst, is_write, base: base.ok_or(Cause::Type)?, offset: poly, ty, domain, depth })
    }

    /// Fills `self.located` and `self.gathers`.
    pub(super) fn find_arrays(&mut self) -> Result<(), Vec<Rejection>> {
        let (mut sites, mut rejections) = (Vec::new(), Vec::new());
        let roles = self.roles.clone();
        for (&inst, &role) in &roles {
            match role {
                Role::Store => match self.site(inst, inst.operand(1), inst.operand(0).ty(), true) {
                    Ok(site) => sites.push(site),
                    Err(cause) => rejections.push(self.region.blame_store(inst, cause)),
                },
                Role::Load => match self.site(inst, inst.operand(0), inst.ty(), false) {
                    Ok(site) => sites.push(site),
                    Err(_) => _ = self.gathers.insert(inst),
                },
                _ => {}
            }
        }
        sites.iter_mut().for_each(|site| self.unify(site));
        for (&call, &role) in roles.iter().filter(|(_, role)| matches!(role, Role::Fill | Role::Copy { .. })) {
            match self.block_sites(call, role, &sites) {
                Ok(more) => sites.extend(more),
                Err(rejection) => rejections.push(rejection),
            }
        }
        // Bounds and pointers that the guard loads are no part of any array.
        for site in &mut sites {
            self.unify(site);
            rejections
                .extend(self.assume_contiguous(site).err().map(|cause| self.region.blame_store(site.inst, cause)));
        }
        for site in &sites {
            let (Pointer::Param(base) | Pointer::Row { table: base, .. }) = site.base;
            self.values.use_param(base);
            site.offset.atoms().for_each(|atom| self.values.use_atom(atom));
        }
        sites.retain(|site| self.values.preloaded(site.inst).is_none());
        let mut groups: IndexMap<BaseKey, Vec<Site>> = IndexMap::new();
        sites.into_iter().for_each(|site| groups.entry(key(&site.base)).or_default().push(site));
        for (key, sites) in groups {
            rejections.extend(self.add_arrays(&key, &sites).err());
        }
        if rejections.is_empty() { Ok(()) } else { Err(rejections) }
    }

    pub(super) fn unified(&self, poly: &Poly) -> Poly {
        let same = |atom| {
            if let Atom::Param(param) = atom { Atom::Param(self.assumptions.representative(param)) } else { atom }
        };
        poly.terms().map(|(atoms, scale)| (atoms.iter().copied().map(same).collect(), scale)).collect()
    }

    /// Writes a site with one name for each value, so that a stride and its reload make one dimension.
    pub(super) fn unify(&self, site: &mut Site) {
        site.offset = self.unified(&site.offset);
        let (Pointer::Param(base) | Pointer::Row { table: base, .. }) = &mut site.base;
        *base = self.assumptions.representative(*base);
        if let Pointer::Row { entry, .. } = &mut site.base {
            *entry = self.unified(entry);
        }
    }

    /// Takes the first stride of a Fortran descriptor to be the element's size, as it nearly always is.
    fn assume_contiguous(&mut self, site: &mut Site) -> Answer<()> {
        /// Where `CFI_cdesc_t` keeps `dim[0].sm`.
        const FIRST_STRIDE: i64 = 40;
        let bytes = i128::from(self.module.store_size(site.ty));
        let is_first_stride = |param: ParamId| {
            let load = self.values.params[param.index()].value().and_then(Value::as_inst);
            let field = load.and_then(Inst::pointer_operand).and_then(|field| field.gep_parts(self.module));
            // Where flang has tested it already, this is the copy of the loop for other strides.
            let is_tested =
                load.is_some_and(|load| load.value().users().iter().any(|user| user.int_predicate().is_some()));
            field.is_some_and(|field| field.constant == FIRST_STRIDE && field.terms.is_empty()) && !is_tested
        };
        let stride = site.offset.terms().find_map(|term| match term {
            (&[Atom::Param(param), other], 1 | -1) if varies(&[other]) && bytes > 1 && is_first_stride(param) => {
                Some(Atom::Param(param))
            }
            _ => None,
        });
        let Some(stride) = stride else { return Ok(()) };
        let need = Need { poly: Poly::atom(stride).minus(&Poly::constant(bytes)), range: (0, 0) };
        self.assumptions.impose(&mut self.values, &[need], site.inst.block())?;
        let fixed =
            site.offset.substitute(|atom| Some(if atom == stride { Poly::constant(bytes) } else { Poly::atom(atom) }));
        site.offset = fixed.ok_or(Cause::NonLinear)?;
        Ok(())
    }

    /// A walk over a whole array by one index would overrun the rows that other loops see, and so fail the guard.
    fn check_flat_walks(&self, sites: &[Site]) -> Result<(), Rejection> {
        let has_rows = |site: &&Site| site.offset.terms().any(|(atoms, _)| atoms.len() > 1 && varies(atoms));
        let (rows, flat): (Vec<&Site>, Vec<&Site>) =
            sites.iter().filter(|site| site.offset.terms().any(|(atoms, _)| varies(atoms))).partition(has_rows);
        for site in flat.into_iter().filter(|site| !rows.is_empty() && site.offset.degree() == 1) {
            let is_apart =
                rows.iter().all(|other| self.region.shared_depth(site.inst.block(), other.inst.block()) == 0);
            let bounds = site.domain.used_params()?;
            let is_total = |info: &ParamInfo| match &info.param.origin {
                Origin::Product(product) => product.degree() > 1,
                _ => info.value().is_some_and(|value| matches!(value.ty().kind(), TypeKind::Pointer { .. })),
            };
            if is_apart || self.values.params.iter().any(|info| bounds.contains(&info.param.name) && is_total(info)) {
                return Err(Reason::FlatWalk(names::array(site.inst)).at(site.inst));
            }
        }
        Ok(())
    }

    fn add_arrays(&mut self, key: &BaseKey, sites: &[Site]) -> Result<(), Rejection> {
        self.check_flat_walks(sites)?;
        let Split { strides, accesses, common } =
            delinearize::split(&sites.iter().map(|site| site.offset.clone()).collect_vec());
        let entries = sites
            .iter()
            .filter_map(|site| if let Pointer::Row { entry, .. } = &site.base { Some(entry) } else { None });
        let row_stride = entries.map(|entry| entry.filter(varies).content()).fold(0, gcd).max(1);

        // Offsets that differ by more than subscripts can say are treated as different arrays.
        let mut arrays: IndexMap<(Poly, Poly), Vec<Member>> = IndexMap::new();
        for (site, (subscripts, leftover)) in sites.iter().zip(accesses) {
            let (row, table_offset) = match &site.base {
                Pointer::Row { entry, .. } => {
                    let whole =
                        |atoms: &[Atom], scale: i128| atoms.is_empty() || (atoms.len() == 1 && scale % row_stride == 0);
                    let row = entry
                        .map_terms(|atoms, scale| if whole(atoms, scale) { scale.div_euclid(row_stride) } else { 0 });
                    (Some(row.clone()), entry.minus(&row.scale(row_stride)))
                }
                Pointer::Param(_) => (None, Poly::default()),
            };
            arrays.entry((leftover, table_offset)).or_default().push((site, row, subscripts));
        }
        for ((leftover, table_offset), members) in arrays {
            let (region, first) = (self.region, members[0].0.inst);
            let blame = |cause| region.blame_store(first, cause);
            let mut invariant = |poly: &Poly| {
                as_invariant(poly).map(|poly| self.values.used(poly)).ok_or_else(|| blame(Cause::NonLinear))
            };
            let offset = invariant(&common.plus(&leftover))?;
            let (BaseKey::Pointer(pointer) | BaseKey::Rows(pointer)) = *key;
            let base = match key {
                BaseKey::Pointer(_) => Base::Pointer(pointer),
                BaseKey::Rows(_) => {
                    Base::Rows { table: pointer, offset: invariant(&table_offset)?, stride: row_stride as i64 }
                }
            };
            self.values.use_param(pointer);
            self.add_array(pointer, base, offset, strides.clone(), &members).map_err(blame)?;
            if members.iter().any(|(site, ..)| {
                self.located[&(site.inst, site.is_write)].access.element.bytes > MAX_WIDTH * self.last_cell_bytes()
            }) {
                return Err(Reason::MixedSizes(names::array(first)).at(first));
            }
        }
        Ok(())
    }

    fn last_cell_bytes(&self) -> i64 {
        self.arrays.last().and_then(Array::layout).map_or(1, |layout| layout.cell_bytes)
    }

    fn add_array(
        &mut self,
        pointer: ParamId,
        base: Base,
        offset: Invariant,
        mut strides: Vec<Poly>,
        members: &[Member],
    ) -> Answer<()> {
        let mut subscripts = members.iter().map(|(_, _, subscripts)| subscripts.clone()).collect_vec();
        let sizes = members.iter().map(|(site, ..)| i128::from(self.module.store_size(site.ty))).collect_vec();
        let cell_bytes = delinearize::rescale(&mut strides, &mut subscripts, &sizes);
        // With a single row in each dimension, where rows begin does not matter.
        if !subscripts.iter().all_equal() {
            for ((site, ..), own) in members.iter().zip(&mut subscripts) {
                delinearize::borrow(&strides, own, |subscript| {
                    let values = site.domain.apply(&self.values.affine(subscript, site.depth)?.to_map());
                    Ok((values.dim_min_val(0).to_bound()?, values.dim_max_val(0).to_bound()?))
                })?;
            }
        }
        let is_needed = |dim: &usize| {
            let holds_wide_access = *dim + 1 == strides.len() && sizes.iter().any(|&size| size > cell_bytes);
            holds_wide_access || subscripts.iter().any(|own| !own[*dim].is_zero())
        };
        let dims = (0..strides.len()).filter(is_needed).collect_vec();

        let array = ArrayId::new(self.arrays.len());
        let pointer_value = self.values.params[pointer.index()].value().ok_or(Cause::Type)?;
        for ((site, row, _), own) in members.iter().zip(&subscripts) {
            let polys = row.iter().chain(dims.iter().map(|&dim| &own[dim]));
            let subscripts = polys.map(|poly| self.values.affine(poly, site.depth)).try_collect()?;
            let is_plain = matches!(self.roles[&site.inst], Role::Load | Role::Store);
            let (element, origin) = (self.element(site.ty), Some(self.recipe(Recipe::Clone(site.inst))));
            let access = Access {
                array,
                subscripts,
                element,
                alignment: if is_plain { site.inst.alignment() } else { 1 },
                is_streaming: site.inst.metadata("nontemporal").is_some(),
                origin,
            };
            let base = if let Pointer::Row { load, .. } = site.base { load.value() } else { pointer_value };
            self.located.insert((site.inst, site.is_write), Located { access, base, domain: site.domain.clone() });
        }
        let row_stride = members[0].1.is_some().then(Invariant::default);
        let strides = dims
            .iter()
            .map(|&dim| as_invariant(&strides[dim]).map(|stride| self.values.used(stride)).ok_or(Cause::NonLinear));
        let strides = row_stride.map(Ok).into_iter().chain(strides).try_collect()?;
        let layout = Layout { base, offset, strides, cell_bytes: cell_bytes as i64, may_be_errno: false };
        let name =
            readable_name(pointer_value).unwrap_or_else(|| self.values.params[pointer.index()].param.name.clone());
        self.push_array(name, names::array(members[0].0.inst), Place::Memory(layout), true);
        Ok(())
    }
}

pub(super) fn key(base: &Pointer) -> BaseKey {
    match *base {
        Pointer::Param(pointer) => BaseKey::Pointer(pointer),
        Pointer::Row { table, .. } => BaseKey::Rows(table),
    }
}
