//! Vectorization and interleaving, by LLVM's vectorizer.
//!
//! ```text
//! for (i = 0; i < n; i++) S(i);   =>   for (i = 0; i + 3 < n; i += 4) S(i : i + 3);   // vectorized
//!                                      for (; i < n; i++) S(i);                       // epilogue
//! ```
//!
//! LLVM proves, or tests at run time, that no dependence is shorter than the width; `parallel_accesses` promises
//! it. To LLVM a request also allows reordering a floating-point sum, which `vectorize.exact` takes back.

use polly_analysis::loop_metadata::{Attributes, Mode, Transformation};
use polly_llvm::{Metadata, Note};

use super::polyhedral;
use super::step::{self, Done, Step};

/// LLVM ignores a width or a count that is greater, or no power of two.
const MAX_WIDTH: u32 = 64;
const MAX_INTERLEAVE: u32 = 16;

pub(super) fn apply(mut step: Step) -> Result<Done, String> {
    let request = request(&step)?;
    if !step.subject().sub_loops().is_empty() {
        return Err("it is not an innermost loop".into());
    }
    if step.prepare()?.has_ordered_arithmetic && step.attributes.has("vectorize.exact") {
        return Err("that would reorder floating-point operations and change the result".into());
    }
    step.analyses.run_passes(step.function, "inject-tli-mappings")?;
    step.show(request.into_iter().chain(["vectorized", "epilogue"].map(|role| step.marking_followup(role))));
    let (is_vectorized, notes) = step.analyses.vectorize_loop(step.header);
    // LLVM 22 also claims success where it finds that the vector loop would never run, and then changes nothing.
    let is_untouched = |of| Attributes::of(of).nodes().contains(&step.marking_followup("epilogue"));
    if !is_vectorized || step.analyses.loops(step.function).all().into_iter().any(is_untouched) {
        return Err(reason(&step, &notes));
    }

    let is_to_be_unrolled = step.attributes.mode(Transformation::Unroll) == Mode::Forced;
    let no_unrolling = (!is_to_be_unrolled).then(|| step.flag("unroll.runtime.disable"));
    let default = step.inherited([step.number("isvectorized", 32, 1)].into_iter().chain(no_unrolling));
    for role in ["vectorized", "epilogue"] {
        for result in step.marked(role) {
            let estimate = Attributes::of(result).filter(|name| name == "estimated_trip_count");
            step.pass_on(result, role, &default.updated(&estimate));
        }
    }
    let summary = notes.iter().rfind(|note| ["Vectorized", "Interleaved"].contains(&note.name.as_str()));
    Ok(step.done(summary.and_then(|note| Some(note.message[note.message.find('(')?..].into())).unwrap_or_default()))
}

/// The request in the types that LLVM expects.
fn request(step: &Step) -> Result<Vec<Metadata>, String> {
    let mut request = vec![step.number("vectorize.enable", 1, 1)];
    for (name, most) in [("vectorize.width", MAX_WIDTH), ("interleave.count", MAX_INTERLEAVE)] {
        let Some(count) = step::count(&step.attributes, name)? else { continue };
        if step.attributes.has("vectorize.exact") && (count > most || !count.is_power_of_two()) {
            return Err(format!("llvm.loop.{name} must be a power of two up to {most}, not {count}"));
        }
        request.push(step.number(name, 32, count));
    }
    for name in ["vectorize.scalable.enable", "vectorize.predicate.enable"] {
        request.extend(step.attributes.flag(name).map(|flag| step.number(name, 1, flag.into())));
    }
    Ok(request)
}

fn reason(step: &Step, notes: &[Note]) -> String {
    let is_dependence = |note: &Note| note.name == "UnsafeDep";
    if notes.iter().any(is_dependence) {
        step.show([]);
        return polyhedral::explain_dependence(step.function, step.header, step.analyses, step.options)
            .unwrap_or_else(|| "its iterations may depend on each other through memory".into());
    }
    if notes.iter().any(|note| note.name == "VectorizationDead") {
        return "it has too few iterations to fill a vector".into();
    }
    let stated = notes.iter().find_map(|note| note.message.strip_prefix("loop not vectorized: ")?.lines().next());
    stated.unwrap_or("LLVM's vectorizer finds no way to do it on this target").into()
}
