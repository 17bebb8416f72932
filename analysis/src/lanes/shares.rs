//! Finds the loops in lanes that threads can share too: those that are legal with all their iterations as one group.

use super::body::is_free;
use super::cost::{Pricer, Shape};
use super::dependences::Tests;
use super::forms::{Atom, Form, Test, is_fixed, number, replaced};
use super::legality::layout;
use super::plan::Plan;
use crate::loop_metadata::Attributes;
use crate::model::{Failure, Role};
use itertools::Itertools;
use polly_llvm::{Analyses, Inst, Loop, Opcode};
use polly_polyhedral::Options;

/// With fewer cycles in lanes, a loop is over before a team has repaid its start.
const LEAST_CYCLES: f64 = 200_000.0;
/// The trip count at which inner loops are priced.
const USUAL_TRIP: f64 = 32.0;

/// `in_lanes` with the tests under which `of`, its loop or one around it, may run on threads, and the sizes from which that gains.
pub fn shared(in_lanes: &Plan, of: Loop, analyses: Analyses, options: &Options) -> Option<Plan> {
    of.nest().into_iter().all(|each| is_free(&Attributes::of(each))).then_some(())?;
    let plan = independent(in_lanes, of, analyses, options)?;
    plan.sizes.iter().all(|size| plan.layout.nest.symbols.range(size).1 >= 0).then_some(plan)
}

/// The same for the loop of `in_lanes` itself, whatever it gains.
pub fn shared_on_request(in_lanes: &Plan, of: Loop, analyses: Analyses, options: &Options) -> Option<Plan> {
    // The source's loop keeps the last iteration, and a share is at least one group.
    let sizes = vec![in_lanes.last().minus(&number(1))];
    let single = Plan { shape: Shape { lanes: 1, ..in_lanes.shape }, ..in_lanes.clone() };
    independent(&single, of, analyses, options).map(|plan| Plan { sizes, ..plan })
}

fn independent(in_lanes: &Plan, of: Loop, analyses: Analyses, options: &Options) -> Option<Plan> {
    let mut layout = layout(of, analyses, options).ok()?;
    // Shares of the loop in lanes itself are whole groups.
    let is_own = of.header() == in_lanes.layout.nest.body.cycles[0].header;
    let shape = Shape { lanes: if is_own { in_lanes.shape.lanes } else { 1 }, ..in_lanes.shape };
    let (nest, carried, tests) = (&layout.nest, &layout.carried, &layout.tests);
    let failures =
        nest.body.roles.values().filter_map(|role| if let Role::Math(how) = role { Some(*how) } else { None });
    // A call that touches no memory may yet give each thread another result.
    let is_portable = |inst: Inst| {
        inst.opcode() != Opcode::Call
            || nest.body.sets_errno(inst)
            || inst.intrinsic_name().is_some_and(|name| !name.contains("thread") && !name.contains("lifetime"))
    };
    let is_independent = [&carried.records, &carried.delays].iter().all(|phis| phis.is_empty())
        && carried.sums.is_empty()
        && carried.serial.is_empty()
        && nest.cursors.is_empty()
        && layout.wave.is_none()
        && !layout.is_search()
        && !nest.body.is_reordered()
        && !tests.ties_lanes
        && tests.each_group.is_empty()
        && tests.watches.is_empty()
        && layout.buffers.iter().all(|buffer| buffer.scope.is_some())
        && matches!(
            failures.collect_vec().into_iter().all_equal_value(),
            Ok(Failure::Domain | Failure::Range) | Err(None)
        )
        && nest.body.instructions().all(is_portable);
    (is_independent && in_lanes.target.is_hosted && in_lanes.target.has_threads).then_some(())?;

    let count = |cycle: usize| Some(nest.symbols.trips[cycle].as_ref()?.last.plus(&number(1)));
    let (whole, pricer) = (count(0)?, Pricer::new(&layout, &in_lanes.target, false));
    let cycles = pricer.source(0, USUAL_TRIP, &Default::default()) / in_lanes.gain.max(1.0);
    let deepest = (0..nest.body.cycles.len())
        .map(|cycle| nest.body.around(nest.body.cycles[cycle].header).collect_vec())
        .max_by_key(Vec::len)?;
    let inner = deepest.into_iter().filter(|&cycle| cycle > 0).filter_map(count);
    let inner = inner.filter(|trips| is_fixed(trips) && trips.degree() == 1).take(2).collect_vec();
    let least = LEAST_CYCLES / cycles * USUAL_TRIP.powi(inner.len() as i32);
    let work = inner.iter().fold(whole.clone(), |all, trips| all.times(trips)).minus(&number(least as i64));
    let sizes = vec![whole.minus(&number(4 * shape.lanes)), work];
    let as_one = |form: &Form| replaced(form, Atom::Lanes, &whole);
    let once = tests
        .once
        .iter()
        .map(|test| test.iter().map(|all| all.iter().map(as_one).collect()).collect::<Test>())
        .collect();
    layout.tests = Tests { once, ..tests.clone() };
    Some(Plan { layout, sizes, shape, ..in_lanes.clone() })
}
