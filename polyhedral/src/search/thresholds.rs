//! Turns the cost model into a test of a nest's extents.
//!
//! Both versions are priced on a grid of shapes, from tiny to skinny to large. The test is a least extent for each
//! counter and a least volume: of all those that admit no losing shape, the one that admits the most gain.

use itertools::Itertools;

/// Finer for fewer counters, so that there are at most 216 shapes. The large size is added to each.
const GRIDS: [&[f64]; 3] = [
    &[1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0],
    &[1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 32.0, 64.0, 128.0],
    &[1.0, 3.0, 5.0, 8.0, 16.0],
];

/// The least extents, and the least product of them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Thresholds {
    pub extents: Vec<f64>,
    pub volume: f64,
}

/// `gain` prices a shape of `count` extents, and one under `least_gain` loses. `None` for more than three counters, and
/// if the large shape loses.
pub(super) fn fit(count: usize, large: f64, least_gain: f64, gain: impl Fn(&[f64]) -> f64) -> Option<Thresholds> {
    let values =
        GRIDS.get(count.checked_sub(1)?)?.iter().copied().filter(|&value| value < large).chain([large]).collect_vec();
    let shapes = std::iter::repeat_n(values.iter().copied(), count).multi_cartesian_product();
    let priced = shapes.map(|shape| (gain(&shape), shape.iter().product::<f64>(), shape)).collect_vec();
    let with_volume = |(_, _, least): &(f64, f64, Vec<f64>)| {
        let admitted =
            || priced.iter().filter(|(_, _, shape)| shape.iter().zip(least).all(|(own, least)| own >= least));
        let losing =
            admitted().filter(|(gain, ..)| *gain < least_gain).map(|(_, volume, _)| *volume).fold(0.0, f64::max);
        let winning = || admitted().filter(|(_, volume, _)| *volume > losing);
        let volume = winning().map(|(_, volume, _)| *volume).reduce(f64::min)?;
        Some((winning().map(|(gain, ..)| gain.ln()).sum::<f64>(), Thresholds { extents: least.clone(), volume }))
    };
    priced.iter().filter_map(with_volume).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, thresholds)| thresholds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_row_is_kept_out_by_its_extent_and_a_tiny_nest_by_its_volume() {
        let gain = |shape: &[f64]| if shape[1] < 4.0 || shape[0] * shape[1] < 30.0 { 0.5 } else { 2.0 };
        assert_eq!(fit(2, 500.0, 1.25, gain), Some(Thresholds { extents: vec![1.0, 4.0], volume: 32.0 }));
    }

    #[test]
    fn no_test_admits_a_nest_that_always_loses() {
        assert_eq!(fit(3, 500.0, 1.25, |_| 1.0), None);
    }
}
