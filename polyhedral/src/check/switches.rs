//! Replaces a parameter by whether it is 0.

use crate::model::{Origin, Param, ParamId, Result, Scop, param_ranges};
use polly_isl::{PwAff, Set};

/// `None` unless each domain is the same for all values of `param` but 0.
pub(super) fn with_switch(scop: &Scop, param: ParamId) -> Result<Option<Scop>> {
    let (old, mut switched) = (&scop.params[param.index()].name, scop.clone());
    let name = format!("{old}_is_set");
    if scop.param_named(&name).is_some() {
        return Ok(None);
    }
    let is_zero = |name: &str| PwAff::param(0, name).eq_set(&PwAff::constant(0, 0)).params();
    let (is_off, is_on) = (is_zero(old), is_zero(old).complement());
    let is_set = PwAff::constant(0, 1).le_set(&PwAff::param(0, &name)).params();
    for statement in &mut switched.statements {
        if !statement.domain.used_params()?.contains(old) {
            continue;
        }
        let case = |values: &Set| statement.domain.intersect_params(values).keep_params(|own| own != old);
        let (off, on) = (case(&is_off)?, case(&is_on)?.coalesce());
        if !on.intersect_params(&is_on).is_subset(&statement.domain)? {
            return Ok(None);
        }
        statement.domain = off.intersect_params(&is_zero(&name)).union(&on.intersect_params(&is_set)).coalesce();
    }
    switched.params.push(Param {
        name: name.clone(),
        range: (0, 1),
        origin: Origin::Truth(param),
        is_affine: true,
        is_used: true,
    });
    switched.context = scop.context.intersect(&param_ranges(&switched.params, &[name]));
    Ok(Some(switched))
}
