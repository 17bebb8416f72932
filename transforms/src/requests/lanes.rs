//! Runs a loop in [lanes](crate::lanes) on request, whatever that gains.

use itertools::Itertools;
use polly_analysis::lanes::{self, MAX_LANES, Plan};
use polly_analysis::loop_metadata::Attributes;
use polly_analysis::target;

use super::step::{self, Done, Step};
use crate::codegen::Setting;
use crate::lanes::{features, generate, with_block_moves_as_loops};
use crate::loop_ids::set_attributes;

pub(super) fn apply(mut step: Step) -> Result<Done, String> {
    let name = format!("{}.width", step.request.name());
    let width = step::count(&step.attributes, &name)?;
    if width.is_some_and(|width| !width.is_power_of_two() || width > MAX_LANES) {
        return Err(format!("llvm.loop.{name} must be a power of two up to {MAX_LANES}"));
    }
    step.prepare()?;
    let inside =
        step.subject().nest().split_off(1).into_iter().map(|of| (of.header(), Attributes::of(of))).collect_vec();
    if inside.iter().any(|(_, own)| own.next_request().is_some()) {
        return Err("a loop inside it has a request of its own".into());
    }
    // The marks that keep heuristics away do not speak against a request.
    inside.iter().for_each(|(header, own)| set_attributes(step.loop_at(*header), &own.filter(|_| false)));
    with_block_moves_as_loops(step.function, step.analyses, || {
        let mut plan = plan(&step, width)?;
        let cycles = &mut plan.layout.nest.body.cycles;
        cycles[0].attributes = step.inherited([]);
        for (header, own) in &inside {
            cycles.iter_mut().filter(|cycle| cycle.header == *header).for_each(|cycle| cycle.attributes = own.clone());
        }
        let how = [format!("({} at a time)", plan.shape.lanes)].into_iter().chain(features(&plan)).join("; ");
        let generated = generate(&plan, setting(&step));
        step.analyses.invalidate(step.function);
        Ok(Done { generated: Some(generated), ..step.done(how) })
    })
}

fn plan(step: &Step, width: Option<u32>) -> Result<Plan, String> {
    target::unsupported(step.function).map_or(Ok(()), Err)?;
    lanes::requested(step.subject(), width, step.analyses, step.options).map_err(|refusal| refusal.to_string())
}

fn setting<'a>(step: &Step<'a>) -> Setting<'a> {
    Setting { options: step.options, name: step.name, labels: &[], stays_in_place: true, least_team: None }
}
