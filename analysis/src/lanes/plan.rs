//! Decides whether, and how, one loop runs in lanes.

use super::access::Access;
use super::body::{Body, Table};
use super::buffers::Buffer;
use super::cost::{Estimate, Pricer, Shape};
use super::dependences::Tests;
use super::forms::*;
use super::legality::layout;
use super::places::Layout;
use super::refusal::Refusal;
use crate::model::{Failure, Role};
use crate::target::has_mask_registers;
use itertools::Itertools;
use polly_llvm::{Analyses, Block, Loop};
use polly_polyhedral::options::Lanes;
use polly_polyhedral::{Options, Target};

/// Less than this is within the error of the estimate.
const LEAST_GAIN: f64 = 1.3;
/// The same where long rows are transposed, whose time depends much on the cache that they are in.
const LEAST_STAGED_GAIN: f64 = 1.7;
/// The same over an inner loop in lanes, whose count may be far greater and whose buffers are smaller.
const LEAST_GAIN_OVER_INNER: f64 = 2.0;
/// The iterations of an inner loop whose count is not known: a typical count and a great one.
const USUAL_TRIPS: [f64; 2] = [32.0, 256.0];
/// The most bytes that buffers take from the stack.
const MAX_STACK_BYTES: i128 = 32 << 10;
/// The iterations of a lane loop whose count is not known.
const LANE_TRIP: f64 = 400.0;
/// The most instructions that a group may have, as LLVM's time grows with them.
const MAX_SIZE: usize = 6000;
/// In one group.
pub const MAX_LANES: u32 = 32;

/// All that the emitter needs.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The loop, its buffers and its tests.
    pub layout: Layout,
    /// The machine.
    pub target: Target,
    /// Fixed forms that are negative where the loops are too short to gain. The guard tests them first.
    pub sizes: Vec<Form>,
    /// Its lanes.
    pub shape: Shape,
    /// Math calls can fail in different ways, so each lane keeps its own `errno`.
    pub tracks_errno: bool,
    /// The width of a mask's lanes: 1 where there are registers for masks, or else that of the numbers it chooses from.
    pub mask_bits: u32,
    /// The speed-up that is expected.
    pub gain: f64,
    /// About how many instructions a group has.
    pub size: usize,
    pub(super) estimate: Estimate,
}

impl Plan {
    /// The last value of the lane loop's counter.
    pub fn last(&self) -> &Form {
        &self.layout.nest.symbols.trips[0].as_ref().expect("a lane loop is counted").last
    }

    /// Makes the guard fail unless inner loops run more often than this.
    pub fn leave_out_rows(&mut self, length: u32) {
        let lasts = self.layout.nest.symbols.trips[1..].iter().flatten().map(|trip| &trip.last);
        self.sizes.extend(lasts.filter(|last| is_fixed(last)).map(|last| last.minus(&number(length))));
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

/// `inner` has the estimates of the loops that would run in lanes if this one does not. `lanes` is the user's choice.
pub(super) fn plan(
    of: Loop,
    analyses: Analyses,
    options: &Options,
    target: &Target,
    inner: &Table<Block, Estimate>,
    lanes: Option<u32>,
) -> Result<Plan, Refusal> {
    let mut layout = layout(of, analyses, options)?;
    let may_overlap = layout.tests.has_overlap || !layout.tests.watches.is_empty();
    if (may_overlap && !options.tests_overlap) || (!target.is_hosted && !layout.buffers.is_empty()) {
        return Err(Refusal::Untestable);
    }
    let has_mask_registers = has_mask_registers(of.header().function());
    let pricer = Pricer::new(&layout, target, has_mask_registers);
    let (count, symbols) = (pricer.trip(0, LANE_TRIP), &layout.nest.symbols);
    let last = &symbols.trips[0].as_ref().ok_or(Refusal::Uncounted)?.last;
    let gain = |shape, usual, inner: &Table<Block, Estimate>| {
        pricer.estimate(shape, usual, inner).gain(count, last.degree() == 0)
    };
    let alone = |shape, usual| gain(shape, usual, &Table::default());
    let enough =
        |shape| last.plus(&number(1)).minus(&number(pricer.estimate(shape, USUAL_TRIPS[0], inner).least as i64));
    let least_gain = if layout.buffers.iter().any(|buffer| buffer.is_window) { LEAST_STAGED_GAIN } else { LEAST_GAIN };
    let mut best: Option<(Shape, Tests, f64)> = None;
    let shapes = shapes(&layout, pricer.element as u32, target, lanes);
    if shapes.is_empty() && lanes.is_some() {
        return Err(Refusal::TooFewLanes);
    }
    for shape in shapes.into_iter().filter(|&shape| pricer.size(shape) <= MAX_SIZE) {
        let Some(tests) = settled(&layout.tests, symbols, shape.lanes).filter(|_| symbols.range(&enough(shape)).1 >= 0)
        else {
            continue;
        };
        let [usual, great] = USUAL_TRIPS.map(|usual| alone(shape, usual));
        log::debug!("{} lanes: gain {usual:.2} to {great:.2}", shape.lanes);
        // A wavefront needs long rows, and the guard will say how long.
        let gain = if layout.wave.is_some() { great } else { usual.min(great) };
        // More lanes leave more iterations to the scalar loop, and are more code, but that is no cause to have none.
        if best.as_ref().is_none_or(|best| gain > 1.08 * best.2 || (best.2 < least_gain && gain >= least_gain)) {
            best = Some((shape, tests, gain));
        }
    }
    let (shape, tests, expected) =
        best.ok_or(if lanes.is_some() { Refusal::TooManyLanes } else { Refusal::Untestable })?;
    let mut sizes = vec![enough(shape)];
    if options.lanes != Lanes::Always {
        // An inner loop that runs in lanes itself reads its cells in the source's order, which the caches like.
        let over_inner = gain(shape, USUAL_TRIPS[1], inner);
        if expected < least_gain || over_inner < if inner.is_empty() { LEAST_GAIN } else { LEAST_GAIN_OVER_INNER } {
            return Err(Refusal::Unprofitable);
        }
        let least = (0..8).map(|power| 1 << power).find(|&trip| alone(shape, trip.into()) >= least_gain).unwrap_or(256);
        let lasts = symbols.trips[1..].iter().flatten().map(|trip| &trip.last);
        sizes.extend(
            lasts
                .filter(|last| least > 1 && is_fixed(last) && last.degree() > 0)
                .map(|last| last.minus(&number(least - 1))),
        );
    }
    let (estimate, element) = (pricer.estimate(shape, USUAL_TRIPS[0], &Table::default()), pricer.element as u32);
    let size = pricer.size(shape);
    layout.tests = tests;
    let (tracks_errno, mask_bits) = (tracks_errno(&layout.nest.body), if has_mask_registers { 1 } else { 8 * element });
    Ok(Plan {
        layout,
        sizes: sizes.into_iter().unique().collect(),
        target: *target,
        shape,
        tracks_errno,
        mask_bits,
        gain: expected,
        size,
        estimate,
    })
}

/// From half a register up to four, or the one with `lanes`.
fn shapes(layout: &Layout, element: u32, target: &Target, lanes: Option<u32>) -> Vec<Shape> {
    // The widest registers slow some processors down, which only long stretches of arithmetic make up for.
    let register =
        if layout.nest.body.cycles.len() > 1 { target.widest_vector_bytes } else { target.vector_bytes } as u32;
    // The last lane of a wavefront must be past the cells that the first reads.
    let fewest = if layout.wave.is_some() { 4 } else { 2 };
    let usual = || [1, 2, 4, 8].map(|halves| register / element * halves / 2).to_vec();
    let shape = |lanes: u32| Shape { lanes, register: register.min(lanes * element) };
    let shapes = lanes.map_or_else(usual, |only| vec![only]).into_iter().map(shape);
    shapes.filter(|shape| shape.register >= 16 && (fewest..=MAX_LANES).contains(&shape.lanes)).collect()
}
