//! The steps of lowering, in order.

use super::bounds::Bounds;
use super::generator::Generator;
use super::guard;
use super::outline::{Action, Outline};
use super::overflow::check_for_overflow;
use super::places::Places;
use super::scans;
use super::wavefronts::with_wavefronts;
use super::writer::Writer;
use crate::check::Checked;
use crate::model::{Error, Options, Result, Scop, StmtId, Target};
use crate::program::Program;
use crate::schedule::{SizeTest, Tree};
use std::collections::HashSet;

/// A schedule whose loops and conditions come to more nodes than this is not worth its code.
const MAX_NODES: usize = 700;

/// A region's new code.
pub struct Lowered {
    /// Its loops around whole instances, for people to read.
    pub outline: Outline,
    /// What is emitted.
    pub program: Program,
}

impl Lowered {
    /// Whether each block with lanes in `tree` has become vector code.
    pub(crate) fn has_all_lanes(&self, tree: &Tree) -> bool {
        let routines = self.outline.descendants().into_iter().filter(|node| matches!(node, Outline::Routine(_)));
        let updates = routines.flat_map(Outline::instances).filter(|own| !matches!(own.action, Action::Fill(_)));
        let widened: HashSet<StmtId> = updates.map(|own| own.statement).collect();
        tree.loops().iter().filter(|each| each.has_lanes()).all(|each| each.rows.keys().all(|id| widened.contains(id)))
    }
}

pub(crate) fn lower(checked: &Checked, sizes: Option<&SizeTest>, options: &Options, target: Target) -> Result<Lowered> {
    let (scop, tree) = (checked.scop(), &checked.tree().in_turn());
    let bounds = &Bounds::new(scop)?;
    let generator = Generator { scop, tree, checked: Some(checked), bounds };
    let outline = with_wavefronts(&generator.outline()?);
    if outline.descendants().len() > MAX_NODES {
        return Err(Error::Declined("the reordered loops would be too much code".into()));
    }
    let places = Places::new(&generator, &outline, target)?;
    check_for_overflow(scop, &outline, &places)?;
    let guard = guard::build(scop, bounds, (sizes, places.heap_bytes.as_ref()), options, target)?;
    let code = Writer::new(scop, &places, options, None).code(&outline);
    code.verify().map_err(|why| Error::Internal(format!("the new loops are malformed: {why}")))?;
    Ok(Lowered { outline, program: Program { guard, buffers: places.buffers, code } })
}

/// Declines if the guard could not follow an indirect read of `scop`.
pub(crate) fn can_scan(scop: &Scop) -> Result<()> {
    scop.gathers.iter().try_for_each(|gather| scans::models(scop, gather).map(drop))
}

/// The loops of a schedule without blocks or stages. They are only to be shown.
pub(crate) fn outline_for_display(scop: &Scop, tree: &Tree) -> Result<Outline> {
    Generator { scop, tree, checked: None, bounds: &Bounds::new(scop)? }.outline()
}
