//! The proof that the generated loops can do their arithmetic in 64 bits.

use super::outline::Outline;
use super::places::Places;
use crate::model::{Error, Result, Scop};
use crate::program::Ranges;

/// Proves that no bound, condition or coordinate can overflow for parameters that pass the guard.
pub(super) fn check_for_overflow(scop: &Scop, outline: &Outline, places: &Places) -> Result<()> {
    fn check(outline: &Outline, places: &Places, ranges: &mut Ranges) -> Option<()> {
        outline.expressions().into_iter().try_for_each(|expr| ranges.of(expr).map(drop))?;
        match outline {
            Outline::For(inner) => ranges.enter(inner.depth, (&inner.first, &inner.last), inner.step)?,
            Outline::Instance(instance) => {
                let own = &places.statements[&instance.statement];
                let mut all =
                    own.integers.values().chain(own.addresses.values().flat_map(|address| address.expressions()));
                all.all(|expr| ranges.may_only_wrap(&expr.at(&instance.coordinates))).then_some(())?;
            }
            _ => {}
        }
        outline.children().iter().try_for_each(|child| check(child, places, ranges))
    }
    check(outline, places, &mut Ranges::new(scop))
        .ok_or_else(|| Error::Declined("the new loop bounds could overflow 64 bits".into()))
}
