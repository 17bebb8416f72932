//! A schedule with the trip counts of its loops.

use super::profile::Profile;
use crate::schedule::Loop;

/// One statement's place in a schedule. Index `d` describes the `d`th enclosing loop.
pub(super) struct Placed<'a> {
    pub profile: &'a Profile,
    pub loops: Vec<&'a Loop>,
    /// The counter that the loop steps through.
    pub moved: Vec<Option<usize>>,
    pub trips: Vec<f64>,
    /// How many values each counter takes in one run of the loop; a last entry stands for one instance.
    pub extents: Vec<Vec<f64>>,
    /// Those are of one shape, not typical ones.
    pub is_exact: bool,
}

pub(super) enum Shape<'a> {
    Leaf(Placed<'a>),
    Sequence(Vec<Shape<'a>>),
    Loop { own: &'a Loop, body: Box<Shape<'a>> },
}

impl<'a> Shape<'a> {
    pub fn leaves(&self) -> Vec<&Placed<'a>> {
        match self {
            Shape::Leaf(placed) => vec![placed],
            Shape::Sequence(parts) => parts.iter().flat_map(Shape::leaves).collect(),
            Shape::Loop { body, .. } => body.leaves(),
        }
    }

    /// The trip count of this loop, which is the `depth`th.
    pub fn trips(&self, depth: usize) -> f64 {
        self.leaves().iter().map(|leaf| leaf.trips[depth]).fold(1.0, f64::max)
    }
}
