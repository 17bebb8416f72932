//! The local arrays whose scope begins or ends inside a region.
//!
//! ```text
//! { double t[N]; for (i) ...; }              begin t, u;
//! { double u[N]; for (i) ...; }      =>      the new loops, or the original ones
//!                                            end t, u;
//! ```
//!
//! Reordered accesses no longer keep to those scopes, and LLVM gives one stack slot to arrays that are never alive
//! together. So each such array is kept alive throughout. That is legal, as a longer life only defines more
//! behaviour, but beginning one discards the content: it must be known whether the array is alive on entry.

use crate::graph::reachable;
use crate::region::Region;
use crate::rejection::{Reason, Rejection};
use crate::target::is_system_code;
use indexmap::{IndexMap, IndexSet};
use polly_llvm::{Block, Inst, Value};

/// The bytes by which a frame may grow because arrays no longer share their slots.
const MAX_GROWTH: u64 = 4096;

/// A local array that must be alive throughout the region.
#[derive(Clone, Copy, Debug)]
pub struct Scoped {
    /// Its `alloca`.
    pub slot: Value,
    /// It is not yet alive on entry.
    pub begins: bool,
    /// It is no longer alive on exit.
    pub ends: bool,
}

/// The object of a lifetime marker, and whether its life begins there.
fn marker(inst: Inst) -> Option<(Value, bool)> {
    let begins = match inst.intrinsic_name()?.as_str() {
        "llvm.lifetime.start" => true,
        "llvm.lifetime.end" => false,
        _ => return None,
    };
    Some((inst.arguments().last()?.underlying_object(), begins))
}

/// Whether `inst` ends the life of an array that is too large to keep for longer.
pub(crate) fn ends_large_array(inst: Inst) -> bool {
    marker(inst).is_some_and(|(slot, begins)| !begins && slot.allocated_bytes().is_none_or(|bytes| bytes > MAX_GROWTH))
}

/// Whether `slot` may be alive, and whether it may be dead, at the end of one of `blocks`.
fn states(slot: Value, blocks: Vec<Block>) -> (bool, bool) {
    let last_marker = |block: Block| {
        let mut markers = block.instructions().into_iter().rev().filter_map(marker);
        markers.find(|&(own, _)| own == slot).map(|(_, begins)| begins)
    };
    let (mut alive, mut dead) = (false, false);
    reachable(blocks, |block| {
        let state = last_marker(block).or(block.predecessors().is_empty().then_some(false));
        (alive, dead) = (alive || state == Some(true), dead || state == Some(false));
        if state.is_some() { Vec::new() } else { block.predecessors() }
    });
    (alive, dead)
}

/// The arrays that have a lifetime marker in `region`.
pub(super) fn scoped_arrays(region: &Region) -> Result<Vec<Scoped>, Rejection> {
    let markers: Vec<_> = region.all_instructions().filter_map(|inst| Some((inst, marker(inst)?))).collect();
    let (mut sizes, mut alive, mut scoped) = (IndexMap::new(), IndexSet::new(), Vec::new());
    for &(inst, (slot, _)) in &markers {
        if sizes.contains_key(&slot) {
            continue;
        }
        let (may_be_alive, may_be_dead) = states(slot, vec![region.preheader]);
        let bytes = slot.allocated_bytes().filter(|_| may_be_alive != may_be_dead);
        sizes.insert(slot, bytes.ok_or(Reason::Scope.at(inst))?);
        alive.extend(may_be_alive.then_some(slot));
        scoped.push(Scoped { slot, begins: may_be_dead, ends: !states(slot, region.exit.predecessors()).0 });
    }
    let total = |slots: &IndexSet<Value>| slots.iter().map(|slot| sizes[slot]).sum::<u64>();
    let mut peak = total(&alive);
    for &(_, (slot, begins)) in &markers {
        _ = if begins { alive.insert(slot) } else { alive.swap_remove(&slot) };
        peak = peak.max(total(&alive));
    }
    let allowed = if is_system_code(region.preheader.function()) { 0 } else { MAX_GROWTH };
    match markers.last() {
        Some(&(inst, _)) if sizes.values().sum::<u64>() > peak + allowed => Err(Reason::SharedStack.at(inst)),
        _ => Ok(scoped),
    }
}
