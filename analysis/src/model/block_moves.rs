//! Models `memset` and `memcpy` as loops. One that covers a whole grid gets a loop for each of the grid's dimensions.

use super::arrays::{Site, key};
use super::builder::Builder;
use super::delinearize::{self, Split};
use super::operations::Role;
use crate::names;
use crate::rejection::{Cause, Reason, Rejection};
use crate::values::{Answer, Atom, Need, Poly, varies};
use itertools::Itertools;
use polly_isl::{PwAff, Set};
use polly_llvm::{Inst, Type, TypeKind};
use polly_polyhedral::model::ParamId;

/// A grid has at most this many rows more than a parameter says.
const MAX_GHOSTS: i128 = 2;

/// The extent and the stride in bytes of each dimension, outermost first.
type Rows = Vec<(Poly, Poly)>;

impl Builder<'_> {
    /// A `memset` or `memcpy` as a loop over elements of the type that its pointers are otherwise used with.
    pub(super) fn block_sites(&mut self, call: Inst, role: Role, plain: &[Site]) -> Result<Vec<Site>, Rejection> {
        let irregular = |cause: Cause| Reason::IrregularCopy(names::array(call), cause.words()).at(call);
        let (block, byte) = (call.block(), self.module.context().int(8));
        let mut sites = vec![self.site(call, call.operand(0), byte, true).map_err(irregular)?];
        if role != Role::Fill {
            sites.push(self.site(call, call.operand(1), byte, false).map_err(irregular)?);
        }
        sites.iter_mut().for_each(|site| self.unify(site));
        let bits = crate::values::width(call.operand(2).ty()).map_err(irregular)?;
        let length = self.values.value(call.operand(2), block).map_err(irregular)?.unsigned(bits);
        self.assumptions.impose(&mut self.values, &length.needs, block).map_err(irregular)?;

        let filler = (role == Role::Fill).then(|| call.operand(1));
        let suits = |ty: &Type| {
            let bytes = i128::from(self.module.store_size(*ty));
            let is_plain = matches!(ty.kind(), TypeKind::Int(8 | 16 | 32 | 64) | TypeKind::Float(32 | 64));
            let can_fill = filler.is_none_or(|filler| {
                filler.is_null() || bytes == 1 || (filler.is_constant() && matches!(ty.kind(), TypeKind::Int(_)))
            });
            is_plain
                && can_fill
                && length.poly.terms().all(|(atoms, scale)| scale % bytes == 0 || (!varies(atoms) && !atoms.is_empty()))
        };
        let neighbours = plain.iter().filter(|other| sites.iter().any(|site| key(&site.base) == key(&other.base)));
        let dividing = [64, 32, 16].into_iter().filter(|bits| length.poly.content() % i128::from(bits / 8) == 0);
        let aligned = |bits: &u32| sites.iter().all(|site| site.offset.content() % i128::from(bits / 8) == 0);
        let ty = neighbours
            .clone()
            .map(|other| other.ty)
            .chain(dividing.filter(aligned).map(|bits| self.module.context().int(bits)))
            .find(suits)
            .unwrap_or(byte);

        let (bytes, depth) = (i128::from(self.module.store_size(ty)), self.region.depth(block));
        let is_within_one = sites.len() == 2 && key(&sites[0].base) == key(&sites[1].base);
        let neighbours = neighbours.filter(|_| !is_within_one).collect_vec();
        if let Some(rows) = self.rows(&self.unified(&length.poly), bytes, &neighbours, call).map_err(irregular)? {
            return self.in_rows(sites, ty, &rows).map_err(irregular);
        }
        let length_function = self.values.affine(&length.poly, depth).map_err(irregular)?;
        let whole = length_function.floor_div(bytes).scale(bytes);
        self.assumptions.forbid(&sites[0].domain.intersect(&length_function.ne_set(&whole)));
        let mut index = Poly::atom(Atom::Counter(depth)).scale(bytes);
        if let [to, from] = &sites[..]
            && role == (Role::Copy { may_overlap: true })
            && key(&to.base) == key(&from.base)
        {
            let distance = to.offset.minus(&from.offset).as_constant().filter(|_| to.base == from.base);
            if distance.ok_or_else(|| Reason::OverlappingMove(names::array(call)).at(call))? > 0 {
                index = length.poly.minus(&index).minus(&Poly::constant(bytes));
            }
        }
        let counter = PwAff::variable(depth + 1, depth);
        let range = PwAff::constant(depth + 1, 0)
            .le_set(&counter)
            .intersect(&counter.scale(bytes).lt_set(&length_function.resized(depth + 1)));
        let widen = |site: Site| Site {
            offset: site.offset.plus(&index),
            domain: site.domain.resized(depth + 1).intersect(&range),
            depth: depth + 1,
            ty,
            ..site
        };
        Ok(sites.into_iter().map(widen).collect())
    }

    /// The grid that `length` bytes cover, by the strides with which `neighbours` access it.
    fn rows(&mut self, length: &Poly, bytes: i128, neighbours: &[&Site], call: Inst) -> Answer<Option<Rows>> {
        let is_deep = |site: &&&Site| site.depth >= 2 && site.offset.terms().any(|(atoms, _)| varies(atoms));
        let neighbours = neighbours.iter().filter(is_deep).collect_vec();
        if neighbours.is_empty() || length.terms().any(|(atoms, _)| varies(atoms)) {
            return Ok(None);
        }
        let Split { strides, accesses, .. } =
            delinearize::split(&neighbours.iter().map(|site| site.offset.clone()).collect_vec());
        let in_bytes = |stride: &Poly| if stride.degree() > 0 { stride.scale(bytes) } else { stride.clone() };
        let strides = strides[..strides.len() - 1].iter().map(in_bytes).chain([Poly::constant(bytes)]).collect_vec();
        let quotient = |whole: &Poly, part: &Poly| match (whole.as_constant(), part.as_constant()) {
            (_, Some(part)) => (whole.content() % part == 0).then(|| whole.map_terms(|_, scale| scale / part)),
            _ => Some(whole.divide_affinely(part)).filter(|(_, rest)| rest.is_zero()).map(|(quotient, _)| quotient),
        };
        let is_pointer = |atom| {
            let value = if let Atom::Param(param) = atom { self.values.params[param.index()].value() } else { None };
            value.is_some_and(|value| matches!(value.ty().kind(), TypeKind::Pointer { .. }))
        };
        let mut whole = length.clone();
        if strides.len() > 1 && strides[0].degree() > 0 && length.atoms().any(is_pointer) {
            // A container knows only its ends. The guard tests that it has just the rows that the loops reach.
            let mut reached = Set::empty(1);
            for (site, (subscripts, _)) in neighbours.iter().zip(&accesses) {
                let row = quotient(&subscripts[0], &Poly::constant(bytes)).unwrap_or_default();
                reached = reached.union(&site.domain.apply(&self.values.affine(&row, site.depth)?.to_map()));
            }
            let Some(count) = self.row_count(&reached)? else { return Ok(None) };
            whole = count.times(&strides[0]);
            let need = Need { poly: length.minus(&whole), range: (0, 0) };
            self.assumptions.impose(&mut self.values, &[need], call.block())?;
        }
        let is_several = |count: Poly| count.degree() == 1 || count.as_constant().is_some_and(|count| count > 1);
        let first = strides.iter().position(|stride| quotient(&whole, stride).is_some_and(is_several));
        let Some(first) = first.filter(|&first| first + 1 < strides.len()) else { return Ok(None) };
        let sizes = [&whole].into_iter().chain(&strides[first..]).tuple_windows();
        let rows: Option<Rows> = sizes.map(|(outer, own)| Some((quotient(outer, own)?, own.clone()))).collect();
        let Some(rows) = rows else { return Ok(None) };
        // Two negative extents would make a positive length.
        let needs = rows.iter().map(|(extent, _)| Need { poly: extent.clone(), range: (0, i64::MAX.into()) });
        self.assumptions.impose(&mut self.values, &needs.collect_vec(), call.block())?;
        Ok(Some(rows))
    }

    /// A parameter, with a few ghost rows, that is one more than the greatest of `reached`.
    fn row_count(&mut self, reached: &Set) -> Answer<Option<Poly>> {
        let (names, row) = (reached.used_params()?, PwAff::variable(1, 0));
        let params = self.values.params.iter().positions(|info| names.contains(&info.param.name)).collect_vec();
        for (ghosts, param) in (0..=MAX_GHOSTS).cartesian_product(params) {
            let count = self.unified(&Poly::atom(Atom::Param(ParamId::new(param)))).plus(&Poly::constant(ghosts));
            let end = self.values.affine(&count, 1)?;
            if reached.intersect(&end.le_set(&row)).is_empty()? {
                return Ok(Some(count));
            }
        }
        Ok(None)
    }

    fn in_rows(&mut self, sites: Vec<Site>, ty: Type, rows: &Rows) -> Answer<Vec<Site>> {
        let (outer, depth) = (sites[0].depth, sites[0].depth + rows.len());
        let (mut index, mut range) = (Poly::default(), Set::universe(depth));
        for ((extent, stride), dim) in rows.iter().zip(outer..) {
            let counter = PwAff::variable(depth, dim);
            index = index.plus(&stride.times(&Poly::atom(Atom::Counter(dim))));
            range = range
                .intersect(&PwAff::constant(depth, 0).le_set(&counter))
                .intersect(&counter.lt_set(&self.values.affine(extent, depth)?));
        }
        let widen = |site: Site| Site {
            offset: site.offset.plus(&index),
            domain: site.domain.resized(depth).intersect(&range),
            depth,
            ty,
            ..site
        };
        Ok(sites.into_iter().map(widen).collect())
    }
}
