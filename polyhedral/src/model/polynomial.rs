//! Polynomials with integer coefficients. Addresses such as `4*i*lda + 4*j` take this form before they are split
//! into subscripts, and strides keep it.

use itertools::Itertools;
use num_integer::gcd;
use std::collections::BTreeMap;

/// A sum of terms. Each term is a sorted list of atoms, with repeats for powers, and a non-zero coefficient.
///
/// Coefficients are 128 bits wide. Callers keep them within 64 bits, so that one operation cannot overflow.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Polynomial<A>(BTreeMap<Vec<A>, i128>);

impl<A> Default for Polynomial<A> {
    fn default() -> Self {
        Polynomial(BTreeMap::new())
    }
}

impl<A: Copy + Ord> FromIterator<(Vec<A>, i128)> for Polynomial<A> {
    fn from_iter<I: IntoIterator<Item = (Vec<A>, i128)>>(terms: I) -> Self {
        let mut sum: BTreeMap<Vec<A>, i128> = BTreeMap::new();
        for (mut atoms, coefficient) in terms {
            atoms.sort();
            *sum.entry(atoms).or_default() += coefficient;
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Polynomial(sum)
    }
}

impl<A: Copy + Ord> Polynomial<A> {
    /// Of degree 0.
    pub fn constant(value: i128) -> Self {
        [(Vec::new(), value)].into_iter().collect()
    }

    /// Just this atom.
    pub fn atom(atom: A) -> Self {
        [(vec![atom], 1)].into_iter().collect()
    }

    /// Each product of atoms with its coefficient, which is not 0.
    pub fn terms(&self) -> impl Iterator<Item = (&[A], i128)> + Clone {
        self.0.iter().map(|(atoms, coefficient)| (atoms.as_slice(), *coefficient))
    }

    /// Those that it mentions.
    pub fn atoms(&self) -> impl Iterator<Item = A> {
        self.0.keys().flatten().copied()
    }

    /// Whether it has no terms.
    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// The most atoms in one term.
    pub fn degree(&self) -> usize {
        self.0.keys().map(Vec::len).max().unwrap_or(0)
    }

    /// Of the product of `atoms`.
    pub fn coefficient(&self, atoms: &[A]) -> i128 {
        self.0.get(atoms).copied().unwrap_or(0)
    }

    /// Its value, if it mentions no atom.
    pub fn as_constant(&self) -> Option<i128> {
        (self.degree() == 0).then(|| self.coefficient(&[]))
    }

    /// The greatest common divisor of the coefficients; 0 for the zero polynomial.
    pub fn content(&self) -> i128 {
        self.0.values().fold(0, |all, &coefficient| gcd(all, coefficient))
    }

    /// The term of highest degree, and among those the last.
    pub fn leading_term(&self) -> Option<(&[A], i128)> {
        self.terms().max_by_key(|(atoms, _)| atoms.len())
    }

    /// Splits off the factor that leaves coprime coefficients and a positive leading one.
    pub fn primitive(&self) -> (i128, Self) {
        let factor = self.content() * self.leading_term().map_or(1, |(_, lead)| lead.signum());
        (factor, self.map_terms(|_, coefficient| coefficient / factor))
    }

    /// Rewrites each coefficient; a zero drops the term.
    #[must_use]
    pub fn map_terms(&self, rewrite: impl Fn(&[A], i128) -> i128) -> Self {
        self.terms().map(|(atoms, coefficient)| (atoms.to_vec(), rewrite(atoms, coefficient))).collect()
    }

    /// The terms whose atoms `keep` accepts.
    #[must_use]
    pub fn filter(&self, keep: impl Fn(&[A]) -> bool) -> Self {
        self.map_terms(|atoms, coefficient| if keep(atoms) { coefficient } else { 0 })
    }

    /// `self * factor`
    #[must_use]
    pub fn scale(&self, factor: i128) -> Self {
        self.map_terms(|_, coefficient| coefficient * factor)
    }

    /// `self + other`
    #[must_use]
    pub fn plus(&self, other: &Self) -> Self {
        self.terms().chain(other.terms()).map(|(atoms, coefficient)| (atoms.to_vec(), coefficient)).collect()
    }

    /// `self - other`
    #[must_use]
    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.scale(-1))
    }

    /// `self * other`
    #[must_use]
    pub fn times(&self, other: &Self) -> Self {
        self.terms().cartesian_product(other.terms()).map(|((a, x), (b, y))| ([a, b].concat(), x * y)).collect()
    }

    /// Replaces each atom by a polynomial, or fails if one has no replacement.
    pub fn substitute<B: Copy + Ord>(&self, replace: impl Fn(A) -> Option<Polynomial<B>>) -> Option<Polynomial<B>> {
        self.terms().try_fold(Polynomial::default(), |sum, (atoms, coefficient)| {
            let mut factors = atoms.iter().map(|&atom| replace(atom));
            Some(sum.plus(&factors.try_fold(Polynomial::constant(coefficient), |all, next| Some(all.times(&next?)))?))
        })
    }

    /// Finds `(quotient, remainder)` with a quotient of degree at most one and `self = quotient * divisor + remainder`.
    pub fn divide_affinely(&self, divisor: &Self) -> (Self, Self) {
        let (mut quotient, mut remainder) = (Self::default(), self.clone());
        let Some((lead, factor)) = divisor.leading_term() else { return (quotient, remainder) };
        let cofactor = |atoms: &[A]| {
            let mut rest = atoms.to_vec();
            for atom in lead {
                rest.remove(rest.iter().position(|other| other == atom)?);
            }
            Some(rest)
        };
        // Terms of the quotient's degree go first: taking one out can leave a multiple of the divisor behind.
        for degree in [1, 0] {
            let step: Self = remainder
                .terms()
                .filter(|(_, coefficient)| coefficient % factor == 0)
                .filter_map(|(atoms, coefficient)| Some((cofactor(atoms)?, coefficient / factor)))
                .filter(|(rest, _)| rest.len() == degree)
                .collect();
            remainder = remainder.minus(&step.times(divisor));
            quotient = quotient.plus(&step);
        }
        (quotient, remainder)
    }

    /// As text, with these names for the atoms.
    pub fn display(&self, name: impl Fn(A) -> String) -> String {
        let term = |(atoms, coefficient): (&[A], i128)| {
            let factor = (coefficient != 1 || atoms.is_empty()).then(|| coefficient.to_string());
            factor.into_iter().chain(atoms.iter().map(|&atom| name(atom))).join("*")
        };
        let terms = self.terms().sorted_by_key(|(atoms, _)| std::cmp::Reverse(atoms.len()));
        if self.is_zero() { "0".into() } else { terms.map(term).join(" + ").replace("+ -", "- ") }
    }
}
