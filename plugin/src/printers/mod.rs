//! The `print<polly-...>` passes. Each shows a cached analysis of the function in canonical form.

mod values;

pub use values::values;

use polly_analysis::detect::Candidate;
use polly_analysis::registered::{self, Dependences, Detection, Programs, Scops};
use polly_llvm::{Analyses, Function, Scratch, print_to_stdout};
use polly_polyhedral::{Options, Result, explain};
use polly_transforms::canonical;

pub type Printer = fn(Function, Analyses) -> String;

/// Prints what `show` says of `function`, and returns that nothing changed.
pub fn print(function: Function, analyses: Analyses, options: &Options, show: Printer) -> bool {
    registered::configure(options);
    let scratch = if canonical::is_canonical(function, analyses) { None } else { Scratch::new(function, analyses) };
    let shown = scratch.as_ref().map_or(function, Scratch::function);
    if shown != function {
        canonical::prepare(shown, analyses, true);
    }
    print_to_stdout(&format!("function {}\n{}", function.name(), show(shown, analyses)));
    false
}

fn title(candidate: &Candidate) -> String {
    let headers: Vec<String> = candidate.headers.iter().map(|header| header.value().operand_text()).collect();
    let line = candidate.location.map(|at| format!(" at {}:{}", at.file(), at.line())).unwrap_or_default();
    format!("region {}{line}", headers.join(", "))
}

fn each<T>(results: &[(Candidate, Result<T>)], show: impl Fn(&T) -> String) -> String {
    let one = |(candidate, result): &(Candidate, Result<T>)| match result {
        Ok(value) => format!("{}\n{}", title(candidate), show(value)),
        Err(error) => format!("{}: {error}\n", title(candidate)),
    };
    results.iter().map(one).collect()
}

pub fn detection(function: Function, analyses: Analyses) -> String {
    let mut text = String::new();
    for (candidate, model) in analyses.get::<Detection>(function).iter() {
        text += &format!("{}: {}\n", title(candidate), if model.is_ok() { "modelled" } else { "rejected" });
        for rejection in model.as_ref().err().into_iter().flatten() {
            let line = rejection.location.map(|at| format!("line {}: ", at.line())).unwrap_or_default();
            text += &format!("  {line}{rejection}\n");
        }
    }
    text
}

pub fn scops(function: Function, analyses: Analyses) -> String {
    each(&analyses.get::<Scops>(function), ToString::to_string)
}

pub fn dependences(function: Function, analyses: Analyses) -> String {
    each(&analyses.get::<Dependences>(function), |(scop, found)| {
        found.iter().map(|dependence| format!("  {}\n", dependence.display(scop))).collect()
    })
}

pub fn programs(function: Function, analyses: Analyses) -> String {
    each(&analyses.get::<Programs>(function), |(optimized, gains)| {
        let verdict = if *gains { "" } else { "  no gain expected: the loops stay as they are\n" };
        format!("{verdict}{}", explain::listing(optimized))
    })
}
