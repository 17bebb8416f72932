//! The sizes from which a schedule is worth running.

use crate::model::StmtId;

/// What makes a region large enough to gain, measured on its heaviest statement.
#[derive(Clone, Debug)]
pub struct SizeTest {
    /// The heaviest.
    pub statement: StmtId,
    /// The least number of points in the box around its domain.
    pub instances: i64,
    /// The box leaves out the outermost counter, since only the size of the grid matters.
    pub is_per_step: bool,
    /// The counters that are vectorized or unrolled, with the least number of values that each must take.
    pub extents: Vec<(usize, i64)>,
    /// Those values are counted while the other counters stand still, as a band is far narrower than its box.
    pub counts_runs: bool,
}
