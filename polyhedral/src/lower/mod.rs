//! From a checked schedule to a program, in two steps.
//!
//! 1. The schedule becomes an [`Outline`]: loops with bounds around whole instances. Convex nests get their bounds by
//!    elimination, and the rest from isl. Blocks and stages are then edits of those loops.
//! 2. The outline is *widened* to operations on scalars and vectors, and its routines get their parameters.

mod bands;
mod bounds;
mod convex;
mod evaluation;
mod frame;
mod gangs;
mod general;
mod generator;
mod guard;
mod held;
mod jam;
mod lanes;
mod lifted;
mod linear;
mod loops;
mod lowered;
mod outline;
mod overflow;
mod places;
mod polyhedron;
mod scans;
mod shadows;
mod sizes;
mod stages;
mod translate;
mod values;
mod wavefronts;
mod work;
mod writer;

pub use lowered::Lowered;
pub(crate) use lowered::{can_scan, lower, outline_for_display};
pub use outline::{Action, For, Instance, Outline, Spread};
pub(crate) use translate::Translator;
