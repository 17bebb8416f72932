//! Affine functions as plain numbers, taken out of isl's.

use crate::schedule::Row;
use itertools::Itertools;
use polly_isl::{Aff, Dim, Error, Result, Val};
use std::collections::BTreeMap;

/// Sums of products of such numbers fit in 64 bits.
const MAX_NUMBER: i64 = 1 << 20;
const MAX_CONSTANT: i64 = 1 << 32;

/// The factors of the parameters, by name. None is 0.
pub(super) type Params = BTreeMap<String, i64>;

#[derive(Clone, Debug)]
pub(super) struct Linear {
    pub row: Row,
    pub params: Params,
}

/// `factor * floor(numerator / divisor)`, with a positive factor.
#[derive(Clone, Debug)]
pub(super) struct Floor {
    pub factor: i64,
    pub numerator: Linear,
    pub divisor: i64,
}

fn small(value: &Val) -> Result<i64> {
    within(value, MAX_NUMBER)
}

fn within(value: &Val, limit: i64) -> Result<i64> {
    Some(value.to_i64()?).filter(|value| (-limit..=limit).contains(value)).ok_or(Error::TooLarge)
}

pub(super) fn is_small(row: &Row) -> bool {
    row.coefficients.iter().all(|number| number.abs() <= MAX_NUMBER) && row.constant.abs() <= MAX_CONSTANT
}

impl Linear {
    /// `function` without its divisions.
    pub fn of(function: &Aff) -> Result<Linear> {
        let factors = |dim| (0..function.dim(dim)?).map(|at| small(&function.coefficient_val(dim, at))).try_collect();
        let (coefficients, params): (Vec<i64>, Vec<i64>) = (factors(Dim::In)?, factors(Dim::Param)?);
        let names = function.to_pw_aff().domain().param_names()?;
        Ok(Linear {
            row: Row { coefficients, constant: within(&function.constant_val(), MAX_CONSTANT)? },
            params: names.into_iter().zip(params).filter(|&(_, factor)| factor != 0).collect(),
        })
    }

    /// In isl's notation, with counters `i0`, `i1` and so on.
    pub fn text(&self) -> String {
        let counters = self.row.coefficients.iter().enumerate().map(|(at, &factor)| (format!("i{at}"), factor));
        let terms = counters.chain(self.params.clone()).chain([(String::new(), self.row.constant)]);
        let term = |(name, factor): (String, i64)| match factor {
            1 if !name.is_empty() => name,
            -1 if !name.is_empty() => format!("-{name}"),
            _ => format!("{factor}{name}"),
        };
        let sum = terms.filter(|(_, factor)| *factor != 0).map(term).join(" + ").replace("+ -", "- ");
        if sum.is_empty() { "0".into() } else { sum }
    }
}

impl Floor {
    /// The divisions that `function` adds to its linear part. `None` if one is inside another.
    pub fn all_of(function: &Aff) -> Result<Option<Vec<Floor>>> {
        let (count, mut floors) = (function.dim(Dim::Div)?, Vec::new());
        for at in 0..count {
            let (factor, fraction) = (small(&function.coefficient_val(Dim::Div, at))?, function.division(at));
            if factor == 0 {
                continue;
            }
            if fraction.involves_dims(Dim::Div, 0, fraction.dim(Dim::Div)?)? {
                return Ok(None);
            }
            let divisor = fraction.denominator_val();
            let floor =
                Floor { factor, numerator: Linear::of(&fraction.scale_val(&divisor))?, divisor: small(&divisor)? };
            floors.push(if factor < 0 { floor.mirrored() } else { floor });
        }
        Ok(Some(floors))
    }

    /// The same value with the other sign on both parts, by `floor(x / d) = -floor((d - 1 - x) / d)`.
    pub fn mirrored(&self) -> Floor {
        let last = Row { constant: self.divisor - 1, ..Row::new(self.numerator.row.coefficients.len(), None) };
        let params = self.numerator.params.iter().map(|(name, factor)| (name.clone(), -factor)).collect();
        Floor { factor: -self.factor, numerator: Linear { row: last.plus(&self.numerator.row, -1), params }, ..*self }
    }
}
