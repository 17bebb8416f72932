//! Runs a loop in [lanes](crate::lanes) on request, whatever that gains.
//!
//! Their analysis needs no model, so it also serves the requests for vectors and threads that rest on a promise.

use itertools::Itertools;
use polly_analysis::lanes::{self, MAX_LANES, Plan};
use polly_analysis::loop_metadata::{Attributes, Transformation};
use polly_analysis::target;

use super::step::{self, Done, Step};
use crate::codegen::Setting;
use crate::lanes::{features, generate, share, with_block_moves_as_loops};
use crate::loop_ids::set_attributes;

pub(super) fn apply(mut step: Step) -> Result<Done, String> {
    let name = format!("{}.width", step.request.name());
    let width = step::count(&step.attributes, &name)?;
    if width.is_some_and(|width| !width.is_power_of_two() || width > MAX_LANES) {
        return Err(format!("llvm.loop.{name} must be a power of two up to {MAX_LANES}"));
    }
    prepare(&mut step)?;
    if step.subject().nest()[1..].iter().any(|&inner| Attributes::of(inner).next_request().is_some()) {
        return Err("a loop inside it has a request of its own".into());
    }
    with_block_moves_as_loops(step.function, step.analyses, || {
        let mut plan = plan(&step, width)?;
        plan.layout.nest.body.cycles[0].attributes = step.inherited([]);
        let manner = if step.request == Transformation::Lanes { "" } else { "in lanes " };
        let how = [format!("{manner}({} at a time)", plan.shape.lanes)].into_iter().chain(features(&plan)).join("; ");
        let generated = generate(&plan, setting(&step));
        step.analyses.invalidate(step.function);
        Ok(Done { generated: Some(generated), ..step.done(how) })
    })
}

/// Shares the loop among threads. The source's loop runs the last iteration, and gets the followup as well.
pub(super) fn on_threads(mut step: Step) -> Result<Done, String> {
    prepare(&mut step)?;
    let plan = lanes::shared_on_request(&plan(&step, None)?, step.subject(), step.analyses, step.options);
    let plan = plan.ok_or("its iterations depend on each other")?;
    step.pass_on(step.subject(), "parallel", &step.inherited([]));
    step.pass_on_to_innermost(step.subject());
    let generated = share(&plan, step.subject(), setting(&step));
    step.analyses.invalidate(step.function);
    Ok(Done { generated: Some(generated), ..step.done(String::new()) })
}

/// The analysis reads the loop's promise from its attributes.
fn prepare(step: &mut Step) -> Result<(), String> {
    step.prepare()?;
    set_attributes(step.subject(), &step.attributes);
    Ok(())
}

fn plan(step: &Step, width: Option<u32>) -> Result<Plan, String> {
    target::unsupported(step.function).map_or(Ok(()), Err)?;
    lanes::requested(step.subject(), width, step.analyses, step.options).map_err(|refusal| refusal.to_string())
}

fn setting<'a>(step: &Step<'a>) -> Setting<'a> {
    Setting { options: step.options, name: step.name, labels: &[], stays_in_place: true, least_team: None }
}
