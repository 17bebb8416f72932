//! Whether a loop can run in lanes, and with which buffers and tests.

use super::access::Access;
use super::body::{Body, Table};
use super::buffers::{self, Buffer};
use super::carried::Carried;
use super::dependences::{Dependences, Overlap};
use super::forms::*;
use super::invariants::Invariants;
use super::nest::Nest;
use super::ordering::reordered;
use super::pairs::Relation;
use super::places::{Layout, Place};
use super::refusal::Refusal;
use super::spread::Spread;
use super::waves::{self, Wave};
use crate::model::may_raise;
use crate::promise::Promise;
use crate::target::is_sanitized;
use itertools::Itertools;
use polly_llvm::{Analyses, Inst, Loop, Opcode};
use polly_polyhedral::Options;

/// The most bytes that a buffer holds for one lane. Beyond that it would cost more trips to memory than it saves.
const MAX_ROW_BYTES: i128 = 1 << 17;
/// The lanes of a wavefront count their columns in 32 bits.
const MAX_COLUMNS: i128 = 1 << 30;

/// The position of the last test by which a group may be given up after it has begun.
fn last_retreat(layout: &Layout) -> Option<usize> {
    let body = &layout.nest.body;
    // In an inner loop, a test is made again after all that follows it there.
    let latest = |test: Inst| {
        let inner = body.around(test.block()).filter(|&cycle| cycle > 0).last();
        let last = inner.and_then(|cycle| body.instructions().rfind(|inst| body.is_within(inst.block(), cycle)));
        body.position(last.unwrap_or(test))
    };
    let tests = body.side_exits().chain(layout.tests.watches.keys().copied()).map(latest);
    tests.chain((!layout.carried.records.is_empty()).then_some(usize::MAX)).max()
}

/// Up to the last side exit, lanes run for iterations that may never come. They must not fault or leave a trace.
fn check_early_exits(layout: &Layout) -> Result<(), Refusal> {
    let (body, function) = (&layout.nest.body, layout.nest.body.exit.function());
    let Some(last) = body.side_exits().map(|exit| body.position(exit)).max() else { return Ok(()) };
    let is_harmless = |inst: Inst| match layout.nest.accesses.get(&inst) {
        _ if body.cycle_of(inst) > 0 || body.sets_errno(inst) => false,
        _ if body.is_ignored(inst) || inst.opcode() == Opcode::Phi || layout.carried.serial.contains(&inst) => true,
        Some(access) if access.is_write() || layout.buffer_of(inst).is_some() || layout.nest.is_hoisted(access) => true,
        // The first lane does read, and the others stay on its page. Bytes are mostly short texts.
        Some(access) => {
            let is_close = matches!(layout.place(access), Place::Contiguous { .. }) && access.bytes >= 4;
            (is_close || layout.place(access) == Place::Uniform) && !layout.spread.is_masked(inst.block(), body)
        }
        None if !layout.spread.varies(inst.value()) => !layout.spread.is_masked(inst.block(), body),
        None => inst.is_speculatable() && (!may_raise(inst) || inst.allows_reassoc()),
    };
    let is_checked = is_sanitized(function)
        || ["sanitize_memory", "sanitize_memtag"].iter().any(|name| function.has_attribute(name));
    (!is_checked && body.instructions().take(last + 1).all(is_harmless)).then_some(()).ok_or(Refusal::EarlyExit)
}

/// Whether stores must wait for the end of the group. A load of a waiting store's cell gets the value from it.
fn must_defer(layout: &Layout, relations: &Table<(Inst, Inst), Relation>) -> Result<bool, Refusal> {
    let (body, accesses) = (&layout.nest.body, &layout.nest.accesses);
    let is_direct =
        |access: &Access| layout.buffer_of(access.inst).is_none() && !layout.carried.serial.contains(&access.inst);
    let stores = layout.direct_stores().collect_vec();
    if !stores.iter().any(|store| Some(body.position(store.inst)) < last_retreat(layout)) {
        return Ok(false);
    }
    let can_wait =
        |store: &&Access| body.cycle_of(store.inst) == 0 && !has_data(&store.offset) && is_fixed(&store.origin);
    let can_pass = |(&(first, second), &relation): (&(Inst, Inst), &Relation)| {
        let (first, second) = (&accesses[&first], &accesses[&second]);
        let is_forwarded =
            relation == Relation::SameLane && first.is_at(second) && first.value().ty() == second.value().ty();
        // A window is filled from memory, where a waiting store has not arrived.
        let is_stale = is_direct(first) && layout.buffer_of(second.inst).is_some();
        !first.is_write() || (!is_stale && (second.is_write() || !is_direct(second) || is_forwarded))
    };
    (stores.iter().all(can_wait) && relations.iter().all(can_pass)).then_some(true).ok_or(Refusal::IndirectRead)
}

/// The stages that are legal and save work, with what they need.
fn stages(layout: &Layout, relations: &Table<(Inst, Inst), Relation>) -> Vec<(Buffer, Vec<Form>)> {
    let (nest, may_retreat) = (&layout.nest, last_retreat(layout).is_some());
    let is_open = |access: &&Access| {
        layout.place(access) == Place::Strided
            && !layout.carried.serial.contains(&access.inst)
            && !layout.tests.watches.contains_key(&access.inst)
    };
    let staged = |(scope, row): (usize, Vec<(&Access, Span)>)| {
        let window = buffers::window(scope, &row, nest).filter(|buffer| !may_retreat || buffer.written.is_empty());
        let (buffer, needs) =
            window.map(|buffer| (buffer, Vec::new())).or_else(|| buffers::stage(scope, &row, nest))?;
        let scope = buffer.scope?;
        let is_inside = |(&(a, b), &relation): (&(Inst, Inst), &Relation)| match [a, b]
            .map(|inst| buffer.members.contains(&inst))
        {
            [true, true] => relation == Relation::SameLane,
            [false, false] => true,
            // Outside its loop, a window holds nothing.
            _ => {
                buffer.is_window
                    && relation == Relation::SameLane
                    && ![a, b].iter().all(|inst| nest.body.is_within(inst.block(), scope))
            }
        };
        let is_full = !layout.spread.is_masked(nest.body.cycles[scope].header, &nest.body);
        // Single moves are cheaper for a few cells that are used once, or for some fields of many.
        let cells = buffer.span.length().as_constant().map(|length| length / i128::from(buffer.bytes));
        let is_repeated = buffer.is_window || row.iter().any(|(access, _)| nest.body.cycle_of(access.inst) != scope);
        let used = row.iter().map(|(access, _)| &access.offset).unique().count() as i128;
        let is_close = row.iter().all(|(access, _)| layout.short_step(access).is_some());
        let pays = (is_repeated && ((cells.is_some() && !buffer.is_window) || !is_close))
            || cells.is_some_and(|cells| {
                cells * i128::from(buffer.bytes) >= buffers::TILE_BYTES.into() && 2 * used >= cells
            });
        let is_undoable = !may_retreat || scope == 0 || buffer.written.is_empty();
        (is_full && pays && is_undoable && relations.iter().all(is_inside)).then_some((buffer, needs))
    };
    buffers::rows(nest.accesses.values().filter(is_open), nest).into_iter().filter_map(staged).collect()
}

fn lay_out(
    mut nest: Nest,
    wave: Option<Wave>,
    needs: Vec<Form>,
    overlap: Overlap,
    analyses: Analyses,
) -> Result<Layout, Refusal> {
    let dependences = Dependences::new(&mut nest, wave.as_ref(), overlap, analyses)?;
    let carried = Carried::new(&nest, &dependences)?;
    let Dependences { relations, private, mut tests } = dependences;
    tests.need(needs);
    let spread = Spread::new(&nest, &private, &carried, wave.as_ref());
    let may_read_gaps = !is_sanitized(nest.body.exit.function());
    let mut layout =
        Layout { nest, spread, carried, tests, buffers: private, wave, may_read_gaps, defers_stores: false };
    check_early_exits(&layout)?;
    // A group that is given up could not take its cursors back.
    if !layout.nest.cursors.is_empty() && last_retreat(&layout).is_some() {
        return Err(Refusal::IndirectRead);
    }
    if let Some(wave) = &layout.wave {
        let is_tied = |access: &Access| {
            layout.carried.serial.contains(&access.inst) && !wave.bases(access.base, &layout.nest).is_empty()
        };
        if last_retreat(&layout).is_some() || layout.nest.accesses.values().any(is_tied) {
            return Err(Refusal::Dependent);
        }
        wave.skew_offsets(&mut layout.nest);
    } else if may_read_gaps {
        for (buffer, needs) in stages(&layout, &relations) {
            layout.buffers.push(buffer);
            layout.tests.need(needs);
        }
    }
    let room = layout.buffers.iter().map(|buffer| number(MAX_ROW_BYTES).minus(&buffer.span.length())).collect_vec();
    layout.tests.need(room);
    Ok(Layout { defers_stores: must_defer(&layout, &relations)?, ..layout })
}

pub(super) fn layout(of: Loop, analyses: Analyses, options: &Options) -> Result<Layout, Refusal> {
    let body = Body::new(of, analyses)?;
    let invariants = Invariants::new(&body, analyses, options.hoist_invariant_loads);
    let (mut nest, needs) = Nest::new(body, invariants);
    nest.symbols.trips[0].as_ref().ok_or(Refusal::Uncounted)?;
    match lay_out(nest.clone(), None, needs.clone(), Overlap::Tested, analyses) {
        Err(Refusal::Dependent) => {
            let (wave, more) = waves::find(&mut nest).ok_or(Refusal::Dependent)?;
            let last = nest.symbols.trips[waves::COLUMNS].as_ref().ok_or(Refusal::Uncounted)?.last.clone();
            // In every step some lane is inside the table.
            let columns = vec![number(MAX_COLUMNS).minus(&last), last.minus(&number(wave.skew))];
            // The lanes of a wavefront do depend on each other.
            nest.body.promise = Promise::default();
            lay_out(nest, Some(wave), [needs, more, columns].concat(), Overlap::Tested, analyses)
        }
        Ok(layout) if !layout.carried.serial.is_empty() => {
            let other = reordered(&nest).and_then(|nest| lay_out(nest, None, needs, Overlap::Tested, analyses).ok());
            // Serial accesses would keep the new order, not the source's.
            let is_better = |other: &Layout| {
                let serial = &other.carried.serial;
                serial.len() < layout.carried.serial.len()
                    && !serial.iter().any(|inst| other.nest.accesses.contains_key(inst))
            };
            Ok(other.filter(is_better).unwrap_or(layout))
        }
        // Without a buffer to lose, the promise also admits the calls whose arrays are the same or interleaved.
        Ok(layout) if layout.tests.has_overlap && layout.buffers.is_empty() && !nest.body.promise.is_empty() => {
            Ok(lay_out(nest, None, needs, Overlap::Promised, analyses).unwrap_or(layout))
        }
        outcome => outcome,
    }
}
