//! The values of expressions at the sizes of a picture.

use crate::model::ParamId;
use crate::program::Expr;

/// The parameters, and for each loop that has been entered the range of its counter.
#[derive(Clone)]
pub(super) struct Values<'a> {
    sizes: &'a [(ParamId, i64)],
    counters: Vec<(i128, i128)>,
}

impl<'a> Values<'a> {
    pub fn new(sizes: &'a [(ParamId, i64)]) -> Self {
        Values { sizes, counters: Vec::new() }
    }

    pub fn set(&mut self, depth: usize, range: (i128, i128)) {
        self.counters.resize(self.counters.len().max(depth + 1), (0, 0));
        self.counters[depth] = range;
    }

    pub fn range(&self, expr: &Expr) -> Option<(i128, i128)> {
        expr.range(&|leaf| match leaf {
            Expr::Loop(depth) => self.counters[*depth],
            _ => self.of(leaf, &[]).map_or((i64::MIN.into(), i64::MAX.into()), |value| (value.into(), value.into())),
        })
    }

    /// The value for the instance at `point`; `None` on overflow.
    pub fn of(&self, expr: &Expr, point: &[i64]) -> Option<i64> {
        expr.value(&|leaf| match leaf {
            Expr::Param(param) => Some(self.sizes.iter().find(|(id, _)| id == param).map_or(0, |(_, value)| *value)),
            Expr::Loop(depth) => self.counters[*depth].0.try_into().ok(),
            Expr::Coordinate(index) => point.get(*index).copied(),
            _ => None,
        })
    }
}
