//! Decides whether, and how, one loop runs in lanes.

use super::accesses::{Access, Nest};
use super::body::{Body, Table};
use super::buffers::{self, Buffer};
use super::carried::Carried;
use super::cost::{Pricer, Shape};
use super::dependences::{Dependences, Tests};
use super::forms::*;
use super::invariants::Invariants;
use super::pairs::Relation;
use super::places::{Layout, Place};
use super::refusal::Refusal;
use super::spread::Spread;
use crate::model::{Failure, Role, may_raise};
use crate::target::{has_mask_registers, is_sanitized};
use itertools::Itertools;
use polly_llvm::{Analyses, Block, Inst, Loop, Opcode};
use polly_polyhedral::options::Lanes;
use polly_polyhedral::{Options, Target};

/// Less than this is within the error of the estimate.
const LEAST_GAIN: f64 = 1.3;
/// The iterations of an inner loop whose count is not known: a typical count and a great one.
const USUAL_TRIPS: [f64; 2] = [32.0, 256.0];
/// The most bytes that buffers take from the stack.
pub const MAX_STACK_BYTES: i128 = 32 << 10;
/// The most bytes that a buffer holds for one lane. Beyond that it would cost more trips to memory than it saves.
const MAX_ROW_BYTES: i128 = 1 << 20;
const MAX_LANES: u32 = 32;

/// All that the emitter needs.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The loop, its buffers and its tests.
    pub layout: Layout,
    /// The machine.
    pub target: Target,
    /// Its lanes.
    pub shape: Shape,
    /// Math calls can fail in different ways, so each lane keeps its own `errno`.
    pub tracks_errno: bool,
    /// The width of a mask's lanes: 1 where there are registers for masks, or else that of the numbers it chooses from.
    pub mask_bits: u32,
    /// The speed-up that is expected.
    pub gain: f64,
}

impl Plan {
    /// The last value of the lane loop's counter.
    pub fn last(&self) -> &Form {
        &self.layout.nest.symbols.trips[0].as_ref().expect("a lane loop is counted").last
    }

    /// Whether one instruction makes `access` under a mask.
    pub fn has_masked_moves(&self, access: &Access) -> bool {
        self.mask_bits == 1 || (self.target.has_masked_stores && access.bytes >= 4)
    }

    /// The bytes of a buffer for all lanes, if it is on the stack.
    pub fn stack_bytes(&self, index: usize) -> Option<u64> {
        stack_bytes(&self.layout.buffers, index, self.shape.lanes)
    }
}

fn stack_bytes(buffers: &[Buffer], index: usize, lanes: u32) -> Option<u64> {
    let size = |buffer: &Buffer| Some(buffer.span.length().as_constant()? * i128::from(lanes));
    let fits = |bytes: &i128| *bytes <= MAX_STACK_BYTES;
    let so_far: i128 = buffers[..=index].iter().filter_map(size).filter(fits).sum();
    size(&buffers[index]).filter(|bytes| fits(bytes) && fits(&so_far)).map(|bytes| bytes as u64)
}

/// The position of the last test by which a group may be given up after it has begun.
fn last_retreat(layout: &Layout) -> Option<usize> {
    let body = &layout.nest.body;
    let tests = body.side_exits().chain(layout.tests.watches.keys().copied()).map(|inst| body.position(inst));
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
        !first.is_write() || second.is_write() || !is_direct(second) || is_forwarded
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
        let (buffer, needs) = buffers::stage(scope, &row, nest)?;
        let is_inside = |(&(a, b), &relation): (&(Inst, Inst), &Relation)| match [a, b]
            .map(|inst| buffer.members.contains(&inst))
        {
            [true, true] => relation == Relation::SameLane,
            both => both == [false, false],
        };
        let is_full = !layout.spread.is_masked(nest.body.cycles[scope].header, &nest.body);
        // Single moves are cheaper for a few cells that are used once, or for some fields of many.
        let cells = buffer.span.length().as_constant().map(|length| length / i128::from(buffer.bytes));
        let is_repeated = row.iter().any(|(access, _)| nest.body.cycle_of(access.inst) != scope);
        let used = row.iter().map(|(access, _)| &access.offset).unique().count() as i128;
        let pays = is_repeated
            || cells.is_some_and(|cells| {
                cells * i128::from(buffer.bytes) >= buffers::TILE_BYTES.into() && 2 * used >= cells
            });
        let is_undoable = !may_retreat || scope == 0 || buffer.written.is_empty();
        (is_full && pays && is_undoable && relations.iter().all(is_inside)).then_some((buffer, needs))
    };
    buffers::rows(nest.accesses.values().filter(is_open), nest).into_iter().filter_map(staged).collect()
}

fn tracks_errno(body: &Body) -> bool {
    let calls = body
        .roles
        .iter()
        .filter_map(|(&inst, role)| if let Role::Math(how) = role { Some((inst, *how)) } else { None });
    match &calls.collect_vec()[..] {
        [(only, _)] if body.cycle_of(*only) == 0 => false,
        calls => calls.iter().any(|(_, how)| *how == Failure::Either || *how != calls[0].1),
    }
}

/// Drops what is sure to hold with this many lanes. `None` if a test is sure to fail.
fn settled(tests: &Tests, symbols: &Symbols, lanes: u32) -> Option<Tests> {
    let simplified = |test: &Test| -> Test {
        let all = |all: &Vec<Form>| {
            let forms = all.iter().map(|form| replaced(form, Atom::Lanes, &number(lanes))).unique();
            forms.filter(|form| !is_fixed(form) || symbols.range(form).0 < 0).collect_vec()
        };
        test.iter().map(all).filter(|all| !all.iter().any(|form| is_fixed(form) && symbols.is_hopeless(form))).collect()
    };
    let each = |tests: &crate::graph::Visited<Test>| {
        let open = tests.iter().map(simplified).filter(|test| !test.iter().any(Vec::is_empty)).unique().collect_vec();
        // Of bounds on the same sum, only the tightest is kept.
        let is_implied = |test: &Test| {
            let implies = |other: &Test| matches!((&other[..], &test[..]), ([a], [b]) if a.len() == 1 && b.len() == 1 && is_at_most(&a[0], &b[0]));
            open.iter().any(|other| other != test && implies(other))
        };
        open.iter()
            .all(|test| !test.is_empty())
            .then(|| open.iter().filter(|test| !is_implied(test)).cloned().collect())
    };
    Some(Tests { once: each(&tests.once)?, each_group: each(&tests.each_group)?, ..tests.clone() })
}

fn layout(of: Loop, analyses: Analyses, options: &Options) -> Result<Layout, Refusal> {
    let body = Body::new(of, analyses)?;
    let invariants = Invariants::new(&body, analyses);
    let (mut nest, needs) = Nest::new(body, invariants);
    nest.symbols.trips[0].as_ref().ok_or(Refusal::Uncounted)?;
    let dependences = Dependences::new(&mut nest, analyses)?;
    let carried = Carried::new(&nest, &dependences)?;
    let Dependences { relations, private, mut tests } = dependences;
    if !options.tests_overlap && (tests.has_overlap || !tests.watches.is_empty()) {
        return Err(Refusal::Untestable);
    }
    tests.need(needs);
    let spread = Spread::new(&nest, &private, &carried);
    let mut layout = Layout { nest, spread, carried, tests, buffers: private, defers_stores: false };
    check_early_exits(&layout)?;
    // A stage reads the cells between those that the source does.
    if !is_sanitized(of.header().function()) {
        for (buffer, needs) in stages(&layout, &relations) {
            layout.buffers.push(buffer);
            layout.tests.need(needs);
        }
    }
    layout
        .tests
        .need(layout.buffers.iter().map(|buffer| number(MAX_ROW_BYTES).minus(&buffer.span.length())).collect_vec());
    Ok(Layout { defers_stores: must_defer(&layout, &relations)?, ..layout })
}

/// `gains` are those of the inner loops that would run in lanes if this one does not.
pub(super) fn plan(
    of: Loop,
    analyses: Analyses,
    options: &Options,
    target: &Target,
    gains: &Table<Block, f64>,
) -> Result<Plan, Refusal> {
    let mut layout = layout(of, analyses, options)?;
    let is_nest = layout.nest.body.cycles.len() > 1;
    let last = layout.nest.symbols.trips[0].as_ref().ok_or(Refusal::Uncounted)?.last.clone();
    let bare = layout.clone();
    // The widest registers slow some processors down, which only long stretches of arithmetic make up for.
    let register = if is_nest { target.widest_vector_bytes } else { target.vector_bytes } as u32;
    let native = (register / Pricer::new(&layout, target).element as u32).max(2);
    let mut best: Option<(Shape, Tests, f64)> = None;
    for lanes in
        [native / 2, native, 2 * native, 4 * native].into_iter().filter(|lanes| (2..=MAX_LANES).contains(lanes))
    {
        let mut tests = bare.tests.clone();
        // A group that is given up is wasted, and records are broken most often at the start.
        let least = number(if layout.is_search() { 8 * lanes } else { lanes });
        tests.once.insert_before(0, vec![vec![last.plus(&number(1)).minus(&least)]]);
        let has_room = target.is_hosted || layout.buffers.is_empty();
        let Some(tests) = settled(&tests, &layout.nest.symbols, lanes).filter(|_| has_room) else { continue };
        layout.tests = tests;
        let (shape, pricer) = (
            Shape { lanes, register: if lanes < native { (register / 2).max(16) } else { register } },
            Pricer::new(&layout, target),
        );
        let gain = USUAL_TRIPS.iter().map(|&usual| pricer.gain(shape, usual, gains)).fold(f64::MAX, f64::min);
        log::debug!("{lanes} lanes: gain {gain:.2} over {:.1} cycles", pricer.source(0, USUAL_TRIPS[0], gains));
        // More lanes leave more iterations to the scalar loop, and are more code.
        if best.as_ref().is_none_or(|best| gain > 1.08 * best.2) {
            best = Some((shape, layout.tests.clone(), gain));
        }
    }
    let (shape, tests, gain) = best.ok_or(Refusal::Untestable)?;
    layout.tests = tests;
    if options.lanes != Lanes::Always {
        if gain < LEAST_GAIN {
            return Err(Refusal::Unprofitable);
        }
        layout.tests.need(least_trips(&layout, shape, target, gains));
        layout.tests = settled(&layout.tests, &layout.nest.symbols, shape.lanes).ok_or(Refusal::Unprofitable)?;
    }
    let mask_bits =
        if has_mask_registers(of.header().function()) { 1 } else { 8 * Pricer::new(&layout, target).element as u32 };
    Ok(Plan { tracks_errno: tracks_errno(&layout.nest.body), mask_bits, target: *target, layout, shape, gain })
}

/// Forms that are negative where inner loops are too short for lanes to pay.
fn least_trips(layout: &Layout, shape: Shape, target: &Target, gains: &Table<Block, f64>) -> Vec<Form> {
    let pricer = Pricer::new(layout, target);
    let least =
        [1, 2, 4, 8, 16].into_iter().find(|&trip| pricer.gain(shape, trip.into(), gains) >= LEAST_GAIN).unwrap_or(32);
    let lasts = layout.nest.symbols.trips[1..].iter().flatten().map(|trip| &trip.last);
    lasts
        .filter(|last| least > 1 && is_fixed(last) && last.degree() > 0)
        .map(|last| last.minus(&number(least - 1)))
        .collect()
}
