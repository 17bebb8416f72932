//! The objects whose methods mention one another. Those of sets are in `sets.rs`, and of functions in `affine.rs`.

use std::ffi::c_int;

/// A kind of dimension. A set's own dimensions are `Out`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dim {
    /// Symbolic constants, which objects share by name.
    Param = 1,
    /// The domain of a relation or function.
    In = 2,
    /// The range of a relation, or the dimensions of a set.
    Out = 3,
    /// Integer divisions, which are local to one piece.
    Div = 4,
}

plain_argument! { Dim => c_int, |value| *value as c_int; }

objects! {
    /// A union of convex sets of integer points.
    pub Set = "isl_set";
    /// One convex piece of a set.
    pub BasicSet = "isl_basic_set";
    /// A relation between two tuples.
    pub Map = "isl_map";
    pub(crate) Space = "isl_space";
    pub(crate) Id = "isl_id";
    /// A rational number of any size, or an infinity.
    pub Val = "isl_val";
    /// An affine function, possibly with integer divisions.
    pub Aff = "isl_aff";
    /// Affine functions on disjoint sets.
    pub PwAff = "isl_pw_aff";
}
