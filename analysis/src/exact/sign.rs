//! Integers as bits, and the two ways to read them.

use crate::values::{signed_range, width};
use polly_llvm::{TypeKind, Value};

/// How the bits of an integer are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    /// As two's complement.
    Signed,
    /// As a number from zero.
    Unsigned,
}

impl Sign {
    /// The least and greatest number of that many bits.
    pub fn range(self, bits: u32) -> (i128, i128) {
        match self {
            Sign::Signed => signed_range(bits),
            Sign::Unsigned => (0, (1 << bits) - 1),
        }
    }

    /// The number in that range that is congruent to `value`.
    pub fn read(self, value: i128, bits: u32) -> i128 {
        let least = self.range(bits).0;
        value.wrapping_sub(least).rem_euclid(1 << bits) + least
    }

    /// The reading of a parameter.
    pub(super) fn natural(value: Value) -> Sign {
        if matches!(value.ty().kind(), TypeKind::Pointer { .. }) { Sign::Unsigned } else { Sign::Signed }
    }
}

pub(super) fn bits(value: Value) -> u32 {
    width(value.ty()).expect("only integers and pointers are translated")
}
