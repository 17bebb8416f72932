//! From polynomials to isl's functions, and back for the functions that are no polynomials.

use super::state::Values;
use super::symbolic::{Answer, Atom, Poly, as_invariant, varies};
use crate::rejection::{Cause, MAX_PIECES};
use polly_isl::{Dim, PwAff};
use polly_polyhedral::model::Invariant;

impl Values<'_> {
    /// `poly` as a function of `depth` counters. A product of parameters becomes a parameter of its own.
    pub fn affine(&mut self, poly: &Poly, depth: usize) -> Answer<PwAff> {
        if poly.terms().any(|(atoms, _)| atoms.len() > 1 && varies(atoms)) {
            return Err(Cause::NonLinear);
        }
        let products = as_invariant(&poly.filter(|atoms| atoms.len() > 1)).filter(|products| !products.is_zero());
        let product = products.map(|products| self.named(&products));
        let linear = poly.filter(|atoms| atoms.len() == 1).plus(&product.unwrap_or_default());
        let mut sum = PwAff::constant(depth, poly.coefficient(&[]));
        for (atoms, coefficient) in linear.terms() {
            let function = match atoms[0] {
                Atom::Param(param) => PwAff::param(depth, self.use_in_sets(param)),
                Atom::Counter(counter) => PwAff::variable(depth, counter),
                Atom::Piece(index) => self.pieces[index].resized(depth),
            };
            sum = sum.add(&function.scale(coefficient));
            if sum.piece_count()? > MAX_PIECES {
                return Err(Cause::Complex);
            }
        }
        Ok(sum)
    }

    /// A multiple of a derived parameter that equals `invariant`.
    pub(super) fn named(&mut self, invariant: &Invariant) -> Poly {
        let (factor, primitive) = invariant.primitive();
        Poly::atom(Atom::Param(self.product(primitive))).scale(factor)
    }

    /// `poly` as a sum of affine functions, each times a product of parameters.
    pub fn affine_terms(&mut self, poly: &Poly, depth: usize) -> Answer<Vec<(Invariant, PwAff)>> {
        let mut terms: indexmap::IndexMap<Vec<Atom>, Poly> = Default::default();
        for (atoms, coefficient) in poly.terms() {
            // Atoms are sorted with the parameters first.
            let split = if atoms.len() == 1 { 0 } else { atoms.iter().take_while(|&&atom| !varies(&[atom])).count() };
            let sum = terms.entry(atoms[..split].to_vec()).or_default();
            *sum = sum.plus(&[(atoms[split..].to_vec(), coefficient)].into_iter().collect());
        }
        let term = |(factor, rest): (Vec<Atom>, Poly)| {
            let factor = as_invariant(&[(factor, 1)].into_iter().collect()).ok_or(Cause::NonLinear)?;
            Ok((self.used(factor), self.affine(&rest, depth)?))
        };
        terms.into_iter().map(term).collect()
    }

    /// An atom that stands for `function`.
    pub(super) fn piece(&mut self, function: &PwAff) -> Answer<Poly> {
        let mut function = function.coalesce();
        if function.piece_count()? > MAX_PIECES {
            return Err(Cause::Complex);
        }
        while let Some(last) = function.dim(Dim::In)?.checked_sub(1)
            && !function.involves_dims(Dim::In, last, 1)?
        {
            function = function.resized(last);
        }
        let depth = function.dim(Dim::In)?;
        let known = self
            .pieces
            .iter()
            .position(|known| known.dim(Dim::In) == Ok(depth) && known.plain_is_equal(&function) == Ok(true));
        Ok(Poly::atom(Atom::Piece(known.unwrap_or_else(|| {
            self.pieces.push(function);
            self.pieces.len() - 1
        }))))
    }
}
