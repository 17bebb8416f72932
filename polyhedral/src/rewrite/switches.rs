//! Makes the domains under a test of a flag convex.
//!
//! ```text
//! if (flag) for (i < n) S(i);      { i < n and (flag < 0 or flag > 0) }    =>    { i < n and flag_is_set > 0 }
//! ```
//!
//! Each piece of a domain multiplies isl's work, and a block needs a single one. It is legal if no domain tells two
//! values of the flag apart unless one is 0, which the checker decides.

use crate::check::Proved;
use crate::model::{ParamId, Result};
use polly_isl::PwAff;

/// `None` if no domain has such a test.
pub(super) fn name_switches(scop: &Proved) -> Result<Option<Proved>> {
    let mut switched = None::<Proved>;
    for (index, param) in scop.params.iter().enumerate().filter(|(_, param)| param.is_affine && param.range.0 < 0) {
        let mut is_tested = false;
        for domain in scop.statements.iter().map(|statement| &statement.domain).filter(|own| own.piece_count() != Ok(1))
        {
            let at = |value| {
                domain.intersect_params(&PwAff::param(0, &param.name).eq_set(&PwAff::constant(0, value)).params())
            };
            is_tested |= domain.used_params()?.contains(&param.name) && at(0).is_empty()? && !at(-1).is_empty()?;
        }
        let mut own = is_tested.then(|| switched.as_ref().unwrap_or(scop).clone());
        if own.as_mut().map(|own| own.as_switch(ParamId::new(index))).transpose()? == Some(true) {
            switched = own;
        }
    }
    Ok(switched)
}
