//! Chooses the part of a statement's domain to draw: small sizes, a slice through it, and a window on the slice.

use super::values::Values;
use crate::lower::Translator;
use crate::model::{ParamId, Result, Scop, Statement};
use itertools::Itertools;
use polly_isl::{PwAff, Set};

/// The most iterations along an axis.
const SIDE: i64 = 12;
/// Sizes grow by this much, twice at most, until a window is a quarter full.
const GROWTH: i64 = 48;

pub(super) struct Window {
    pub sizes: Vec<(ParamId, i64)>,
    /// The least and greatest value of each counter.
    pub ranges: Vec<(i64, i64)>,
    /// The instances, as a set with the sizes fixed and as a list in the source's order.
    pub set: Set,
    pub points: Vec<Vec<i64>>,
}

fn constant(set: &Set, value: i64) -> Result<PwAff> {
    Ok(PwAff::constant(set.dim(polly_isl::Dim::Out)?, value.into()))
}

fn between(set: &Set, function: &PwAff, (low, high): (i64, i64)) -> Result<Set> {
    Ok(set.intersect(&constant(set, low)?.le_set(function)).intersect(&function.le_set(&constant(set, high)?)))
}

fn extent(set: &Set, counter: usize) -> Result<(i64, i64)> {
    Ok((set.dim_min_val(counter).to_i64()?, set.dim_max_val(counter).to_i64()?))
}

/// Gives each parameter the possible value nearest to `size`, or to 1 if it is a lower bound.
fn with_sizes(scop: &Scop, statement: &Statement, size: i64) -> Result<(Set, Vec<(ParamId, i64)>)> {
    let (mut set, mut sizes) = (statement.domain.intersect_params(&scop.facts()), Vec::new());
    for (index, param) in scop.params.iter().enumerate().filter(|(_, param)| param.is_affine) {
        let function = PwAff::param(statement.depth(), &param.name);
        let domain_at = |value| -> Result<Set> {
            Ok(between(&statement.domain, &function, (value, value))?.keep_params(|name| name != param.name)?)
        };
        let (large, small) = (domain_at(size)?, domain_at(1)?);
        let wanted = if large.is_subset(&small)? && !small.is_subset(&large)? { 1 } else { size };
        let above = set.intersect(&constant(&set, wanted)?.le_set(&function));
        let value = match above.is_empty()? {
            false => function.intersect_domain(&above).min_val().to_i64()?,
            true => function.intersect_domain(&set).max_val().to_i64()?,
        };
        set = between(&set, &function, (value, value))?;
        sizes.push((ParamId::new(index), value));
    }
    Ok((set, sizes))
}

impl Window {
    /// The fullest of a few windows. Each axis is a counter, with the iteration that is to be in the middle.
    pub fn choose(scop: &Scop, statement: &Statement, axes: &[(usize, i64)]) -> Result<Option<Window>> {
        if statement.domain.intersect_params(&scop.facts()).is_empty()? {
            return Ok(None);
        }
        let membership = Translator::new(scop).membership(&statement.domain)?;
        let least = axes.iter().map(|&(_, middle)| middle + SIDE / 2 + 2).fold(SIDE, i64::max);
        let full = (SIDE as usize).pow(axes.len() as u32);
        let mut best: Option<Window> = None;
        let count = |window: &Option<Window>| window.as_ref().map_or(0, |window| window.points.len());
        for size in [least, least + GROWTH, least + 2 * GROWTH] {
            let (domain, sizes) = with_sizes(scop, statement, size)?;
            for halves in 0..=2 {
                let (set, ranges) = cut(&domain, statement.depth(), axes, halves)?;
                let points = (ranges.iter().map(|&(low, high)| low..=high).multi_cartesian_product())
                    .filter(|point| Values::new(&sizes).of(&membership, point) == Some(1))
                    .collect_vec();
                if points.len() > count(&best) {
                    best = Some(Window { sizes: sizes.clone(), ranges, set, points });
                }
            }
            if count(&best) >= full / 4 {
                break;
            }
        }
        Ok(best)
    }
}

/// Fixes the counters that are no axis `halves` halves of the way through their ranges, and narrows the axes.
fn cut(domain: &Set, depth: usize, axes: &[(usize, i64)], halves: i64) -> Result<(Set, Vec<(i64, i64)>)> {
    let (mut set, mut ranges) = (domain.clone(), vec![(0, 0); depth]);
    let fixed = (0..depth).filter(|counter| axes.iter().all(|(axis, _)| axis != counter));
    for (counter, middle) in fixed.map(|counter| (counter, None)).chain(axes.iter().map(|&(c, m)| (c, Some(m)))) {
        let function = PwAff::variable(depth, counter);
        let (low, high) = extent(&set, counter)?;
        let start = match middle {
            Some(middle) => (middle - SIDE / 2).min(high - SIDE + 1).max(low),
            None => low + (high - low) * halves / 2,
        };
        // The domain may have holes.
        let (start, _) = extent(&between(&set, &function, (start, high))?, counter)?;
        ranges[counter] = (start, if middle.is_some() { high.min(start + SIDE - 1) } else { start });
        set = between(&set, &function, ranges[counter])?;
    }
    Ok((set, ranges))
}
