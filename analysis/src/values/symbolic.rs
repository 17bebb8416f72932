//! The answers of the value analysis: polynomials, pointers and conditions, with what each needs.

use crate::rejection::Cause;
use polly_isl::Set;
use polly_llvm::{Inst, Type, TypeKind};
use polly_polyhedral::Polynomial;
use polly_polyhedral::model::ParamId;

/// A variable of a polynomial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// A value that does not change in the region.
    Param(ParamId),
    /// The counter of the enclosing loop at this depth.
    Counter(usize),
    /// A piecewise affine function, such as a minimum or a quotient, by its index.
    Piece(usize),
}

/// Right modulo the width of its value's type.
pub type Poly = Polynomial<Atom>;

/// What a pointer is an offset from.
#[derive(Clone, Debug)]
pub enum Pointer {
    /// A pointer that does not change in the region.
    Param(ParamId),
    /// What `load` finds at `entry` bytes after `table`.
    Row {
        /// The address of the table of pointers.
        table: ParamId,
        /// May depend on counters.
        entry: Poly,
        /// One of the loads that fetch this row.
        load: Inst,
    },
}

/// Two loads of one entry give the same row: the guard tests that nothing writes to the table.
impl PartialEq for Pointer {
    fn eq(&self, other: &Pointer) -> bool {
        match (self, other) {
            (Pointer::Param(a), Pointer::Param(b)) => a == b,
            (Pointer::Row { table: a, entry: x, .. }, Pointer::Row { table: b, entry: y, .. }) => (a, x) == (b, y),
            _ => false,
        }
    }
}

/// The condition that `poly` lies in `range`, inclusive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Need {
    /// Read as an unbounded integer.
    pub poly: Poly,
    /// The least and the greatest.
    pub range: (i128, i128),
}

/// An integer, or a pointer as a base and an offset in bytes.
#[derive(Clone, Debug, Default)]
pub struct Symbolic {
    /// `None` for an integer.
    pub base: Option<Pointer>,
    /// Congruent to the integer or offset.
    pub poly: Poly,
    /// The polynomial is the signed value itself, not just congruent to it.
    pub is_exact: bool,
    /// What must hold for the rest to be right.
    pub needs: Vec<Need>,
}

/// The iterations in which a truth value holds.
#[derive(Clone, Debug)]
pub struct Condition {
    /// Has one dimension for each loop around the block that asks.
    pub set: Set,
    /// What must hold for the set to be right.
    pub needs: Vec<Need>,
}

/// The error says why a value has no such form.
pub type Answer<T> = Result<T, Cause>;

/// The width of an integer of at most 64 bits, or of an ordinary pointer.
pub fn width(ty: Type) -> Answer<u32> {
    match ty.kind() {
        TypeKind::Int(bits) if bits <= 64 => Ok(bits),
        TypeKind::Pointer { address_space: 0 } => Ok(64),
        _ => Err(Cause::Type),
    }
}

pub(crate) fn signed_range(bits: u32) -> (i128, i128) {
    (-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
}

impl Symbolic {
    pub(super) fn exactly(poly: Poly) -> Symbolic {
        Symbolic { poly, is_exact: true, ..Default::default() }
    }

    #[must_use]
    pub(super) fn needing(mut self, needs: &[Need]) -> Symbolic {
        for need in needs {
            if !self.needs.contains(need) {
                self.needs.push(need.clone());
            }
        }
        self
    }

    /// This value in the place of all of `values`: it needs what they need, and is exact only if they all are.
    pub(super) fn standing_for(self, values: &[Symbolic]) -> Symbolic {
        let merged = Symbolic { is_exact: values.iter().all(|value| value.is_exact), ..self };
        values.iter().fold(merged, |all, value| all.needing(&value.needs))
    }

    pub(super) fn within(self, range: (i128, i128)) -> Symbolic {
        let holds = self.poly.as_constant().is_some_and(|value| range.0 <= value && value <= range.1);
        let need = (!holds).then(|| Need { poly: self.poly.clone(), range });
        self.needing(need.as_slice())
    }

    /// The same value, with a polynomial that is the signed number.
    #[must_use]
    pub fn signed(self, bits: u32) -> Symbolic {
        if self.is_exact { self } else { Symbolic { is_exact: true, ..self.within(signed_range(bits)) } }
    }

    /// The same value, with a polynomial that is the unsigned number. It is exact in any wider type.
    #[must_use]
    pub fn unsigned(self, bits: u32) -> Symbolic {
        match self.poly.as_constant() {
            Some(value) => Symbolic { poly: Poly::constant(value.rem_euclid(1 << bits)), is_exact: true, ..self },
            None => Symbolic { is_exact: true, ..self.within((0, (1 << bits) - 1)) },
        }
    }
}

/// The polynomial in the parameters alone, if it is one.
pub fn as_invariant(poly: &Poly) -> Option<polly_polyhedral::model::Invariant> {
    poly.substitute(|atom| if let Atom::Param(param) = atom { Some(Polynomial::atom(param)) } else { None })
}

/// Whether a term has a counter or a piecewise function in it.
pub fn varies(atoms: &[Atom]) -> bool {
    atoms.iter().any(|atom| !matches!(atom, Atom::Param(_)))
}
