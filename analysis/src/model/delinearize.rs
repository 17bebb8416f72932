//! Splits the offsets at which one pointer is accessed into subscripts and strides.
//!
//! ```text
//! 4*i*lda + 4*j,  4*k*lda + 4*lda - 4 + 4*j     =>     strides [4*lda, 4];  [i][j] and [k + 1][j - 1]
//! ```
//!
//! Every split is an identity, so addresses are right whatever is guessed here. A bad guess only makes the
//! guard's test fail, which asks that different subscripts name different cells.

use crate::values::{Answer, Atom, Poly, varies};
use itertools::Itertools;
use num_integer::gcd;

/// A constant stride starts a new dimension if it is this many times the one before.
const LEAST_ROW: i128 = 8;
/// Rows of an unrolled loop are looked for up to this many, and from this many bytes.
const MAX_COPIES: i128 = 16;
const LEAST_UNROLLED_ROW: i128 = 256;

#[derive(Debug, PartialEq)]
pub(super) struct Split {
    /// Outermost first. The last is 1, for a subscript in bytes.
    pub strides: Vec<Poly>,
    /// For each offset: its subscripts, and the part that is neither affine nor a multiple of a stride.
    pub accesses: Vec<(Vec<Poly>, Poly)>,
    /// What all offsets have in common.
    pub common: Poly,
}

/// The factor of each counter or piecewise function in `offset`.
fn factors(offset: &Poly) -> Vec<Poly> {
    let factor = |atom: Atom| {
        let terms = offset.terms().filter(|(atoms, _)| atoms.contains(&atom));
        terms.map(|(atoms, scale)| (atoms.iter().copied().filter(|&other| other != atom).collect(), scale)).collect()
    };
    offset.atoms().filter(|&atom| varies(&[atom])).unique().map(factor).collect()
}

fn nearest_quotient(value: i128, divisor: i128) -> i128 {
    (value + divisor / 2).div_euclid(divisor)
}

fn divide(poly: &Poly, stride: &Poly) -> (Poly, Poly) {
    let Some(stride) = stride.as_constant() else { return poly.divide_affinely(stride) };
    let quotient = poly.map_terms(|atoms, coefficient| match atoms {
        [Atom::Param(_)] if coefficient % stride != 0 => 0,
        [] | [_] => nearest_quotient(coefficient, stride),
        _ => 0,
    });
    (quotient.clone(), poly.minus(&quotient.scale(stride)))
}

/// How many rows a `step` passes over, if each has its copy of one offset as in a loop that is unrolled. Otherwise 1.
fn unrolled_rows(offsets: &[Poly], step: i128, least_row: i128) -> i128 {
    let has_copies = |count: &i128| {
        let copy = |first: &Poly, at: i128| first.plus(&Poly::constant(at * step / count));
        let moves = |offset: &&Poly| offset.terms().any(|(atoms, scale)| varies(atoms) && scale.abs() == step);
        offsets.iter().filter(moves).any(|first| (1..*count).all(|at| offsets.contains(&copy(first, at))))
    };
    (2..=MAX_COPIES)
        .rev()
        .filter(|count| step % count == 0 && step / count >= least_row.max(LEAST_UNROLLED_ROW))
        .find(has_copies)
        .unwrap_or(1)
}

/// In `work[(2 * n + i) * n + j]` the third square of a workspace is an array of its own. Returns the rows before it,
/// or `None` if `row` may count back from the end of a square, as `n - 1 - i` does.
fn plane(row: &Poly, stride: &Poly) -> Option<Poly> {
    let before = row.filter(|atoms| matches!(atoms, [only] if stride.atoms().contains(only)));
    let moving = row.filter(varies);
    (before.is_zero() || (!moving.is_zero() && before.plus(&moving).terms().all(|(_, scale)| scale > 0)))
        .then_some(before)
}

pub(super) fn split(offsets: &[Poly]) -> Split {
    let shared = |atoms: &[Atom]| offsets.iter().map(|offset| offset.coefficient(atoms)).all_equal();
    let common = offsets[0].filter(|atoms| !atoms.is_empty() && !varies(atoms) && shared(atoms));
    let mut rests = offsets.iter().map(|offset| offset.minus(&common)).collect_vec();

    // The simplest strides first, so that the diagonal's `n + 1` is seen as a row and a column.
    let mut strides: Vec<Poly> = Vec::new();
    let all_factors = rests.iter().flat_map(factors).collect_vec();
    for factor in all_factors.iter().sorted_by_key(|factor| (factor.degree(), factor.terms().count())) {
        let left = strides.iter().rev().fold(factor.clone(), |left, stride| {
            let (quotient, remainder) = left.divide_affinely(stride);
            if quotient.degree() == 0 { remainder } else { left }
        });
        if left.degree() > 0 {
            strides.push(left.primitive().1);
        }
    }
    strides.reverse();
    let mut subscripts: Vec<Vec<Poly>> = vec![Vec::new(); offsets.len()];
    let mut take_out = |stride: &Poly, rests: &mut [Poly]| {
        for (rest, subscripts) in rests.iter_mut().zip(&mut subscripts) {
            let (quotient, remainder) = divide(rest, stride);
            subscripts.push(quotient);
            *rest = remainder;
        }
    };
    strides.iter().for_each(|stride| take_out(stride, &mut rests));

    let steps =
        rests.iter().flat_map(factors).filter_map(|factor| factor.as_constant()).map(i128::abs).sorted().dedup();
    let mut rows: Vec<i128> = Vec::new();
    for step in steps {
        if rows.last().is_none_or(|&previous| step >= LEAST_ROW * previous) {
            rows.push(step);
        }
    }
    for (&inner, &step) in rows.iter().tuple_windows().collect_vec().into_iter().rev() {
        let row = step / unrolled_rows(&rests, step, LEAST_ROW * inner);
        strides.push(Poly::constant(row));
        take_out(&Poly::constant(row), &mut rests);
    }
    strides.push(Poly::constant(1));
    let are_planes = subscripts.iter().all(|own| own.first().is_some_and(|row| plane(row, &strides[0]).is_some()));
    let finish = |(mut subscripts, rest): (Vec<Poly>, Poly)| {
        let leftover = rest.filter(|atoms| atoms.len() > 1);
        subscripts.push(rest.minus(&leftover));
        let rows = plane(&subscripts[0], &strides[0]).filter(|_| are_planes).unwrap_or_default();
        subscripts[0] = subscripts[0].minus(&rows);
        (subscripts, leftover.plus(&rows.times(&strides[0])))
    };
    Split { accesses: subscripts.into_iter().zip(rests).map(finish).collect(), strides, common }
}

/// Moves a common factor of each dimension's subscripts into its stride. `sizes` are those of the accesses, in
/// bytes. Returns the size of a cell.
pub(super) fn rescale(strides: &mut [Poly], accesses: &mut [Vec<Poly>], sizes: &[i128]) -> i128 {
    let mut cell = 1;
    for (dim, stride) in strides.iter_mut().enumerate() {
        let is_last = dim + 1 == accesses[0].len();
        let contents = accesses.iter().map(|subscripts| subscripts[dim].content());
        cell = contents.chain(sizes.iter().copied().filter(|_| is_last)).fold(0, gcd).max(1);
        *stride = stride.scale(cell);
        accesses.iter_mut().for_each(|subscripts| subscripts[dim] = subscripts[dim].map_terms(|_, scale| scale / cell));
    }
    cell
}

/// Borrows from the outer subscript where an inner one came out negative: `a[i*n + n - 1]` is the end of row
/// `i`, and not the cell before row `i + 1`. `bounds` gives a subscript's constant least and greatest values.
pub(super) fn borrow(
    strides: &[Poly],
    subscripts: &mut [Poly],
    mut bounds: impl FnMut(&Poly) -> Answer<(Option<i128>, Option<i128>)>,
) -> Answer<()> {
    for dim in (1..strides.len()).rev() {
        let (row, remainder) = strides[dim - 1].divide_affinely(&strides[dim]);
        if !remainder.is_zero() || row.is_zero() || subscripts[dim].terms().all(|(_, scale)| scale > 0) {
            continue;
        }
        let (least, greatest) = bounds(&subscripts[dim])?;
        let far_below = row.degree() == 0 && least.is_some_and(|least| least < -LEAST_ROW);
        if far_below || greatest.is_some_and(|greatest| greatest < 0) {
            subscripts[dim] = subscripts[dim].plus(&row);
            subscripts[dim - 1] = subscripts[dim - 1].minus(&Poly::constant(1));
        }
    }
    Ok(())
}
