//! The value analysis: the one translator from IR to isl.
//!
//! For a region, and on demand, it gives an integer or pointer as a polynomial in the loop counters and the
//! parameters, a condition as a set, and a block as the set of iterations that run it.
//!
//! ```text
//! for (int i = 1; i < n; i++) a[i * lda + (unsigned)(i - k)] ...
//!
//!   address: a + 4*i*lda + 4*i - 4*k     needs: i - k >= 0     domain: { [i] : 1 <= i < n }
//! ```
//!
//! A polynomial is always right modulo the width of its type. Where an operation has to know the number itself,
//! as a comparison or an extension does, the answer carries a `Need`: the polynomial must lie in the type's
//! range. A client assumes the needs where it uses the answer, and the guard tests them.

mod affine;
mod arithmetic;
mod assumptions;
mod checks;
mod conditions;
mod domains;
mod params;
mod recurrences;
mod sources;
mod state;
mod symbolic;

pub(crate) use assumptions::Assumptions;
pub(crate) use domains::later_iterations;
pub(crate) use params::readable_name;
pub(crate) use recurrences::start_and_step;
pub(crate) use sources::ParamInfo;
pub use sources::ParamSource;
pub(crate) use state::{Limited, Values};
pub use symbolic::width;
pub(crate) use symbolic::{Answer, Atom, Need, Pointer, Poly, Symbolic, as_invariant, signed_range, varies};
