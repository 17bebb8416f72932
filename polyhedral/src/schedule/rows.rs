//! The functions that place instances in the iterations of a loop.

use crate::model::StmtId;
use indexmap::IndexMap;
use itertools::Itertools;
use polly_isl::{Aff, PwAff};

/// A linear function of a statement's counters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    /// By counter.
    pub coefficients: Vec<i64>,
    /// What is added.
    pub constant: i64,
}

impl Row {
    /// One counter of a statement that has `depth` of them, or with `None` the constant 0.
    pub fn new(depth: usize, counter: Option<usize>) -> Row {
        Row { coefficients: (0..depth).map(|dim| i64::from(Some(dim) == counter)).collect(), constant: 0 }
    }

    /// Those that it mentions, outermost first.
    pub fn counters(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.coefficients.iter().positions(|&coefficient| coefficient != 0)
    }

    /// The counter, if the row is just that plus a constant.
    pub fn as_counter(&self) -> Option<usize> {
        self.counters().exactly_one().ok().filter(|&counter| self.coefficients[counter] == 1)
    }

    /// The counter that a loop over this row steps through, given a bit for each one that outer loops have fixed.
    pub fn moves(&self, fixed: u32) -> Option<usize> {
        self.counters().rev().find(|counter| fixed >> counter & 1 == 0)
    }

    /// This row plus `factor` times `other`.
    #[must_use]
    pub fn plus(&self, other: &Row, factor: i64) -> Row {
        let coefficients = self.coefficients.iter().zip(&other.coefficients).map(|(own, other)| own + factor * other);
        Row { coefficients: coefficients.collect(), constant: self.constant + factor * other.constant }
    }

    /// The same in isl's terms.
    pub fn function(&self) -> PwAff {
        Aff::linear(&self.coefficients, self.constant.into()).to_pw_aff()
    }
}

/// The row of each statement in a loop.
pub type Rows = IndexMap<StmtId, Row>;
