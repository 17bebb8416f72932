//! Random functions before and after `polly-value-opt`.

use std::cell::Cell;

use polly_llvm::{Analyses, Function};
use polly_polyhedral::Options;
use polly_transforms::value_opt::{self, Effort};
use proptest::test_runner::TestRunner;

use crate::generate::{Family, Source, sources};
use crate::interpret::{End, Interpreter, State, parse, telling_inputs};
use crate::seeded;

/// Poison may become anything.
fn refines<T: PartialEq>(before: Option<T>, after: Option<T>) -> bool {
    before.is_none() || before == after
}

fn same_effects(before: &State, after: &State) -> bool {
    let mut addresses = before.memory.keys().chain(after.memory.keys());
    addresses.all(|&address| refines(before.byte(address), after.byte(address)))
        && before.observed.len() == after.observed.len()
        && before.observed.iter().zip(&after.observed).all(|(&before, &after)| refines(before, after))
}

/// Returns whether the pass changed the function.
fn check(source: &Source) -> bool {
    let ((old_module, old), (new_module, new)) = (parse(source), parse(source));
    let changed = value_opt::run(new, new_module.analyses(), &Options::default(), Effort::Thorough, false);
    new.verify().unwrap_or_else(|error| panic!("{error}\n{old}"));
    new_module.analyses().invalidate(new);
    let interpreter = |function: Function, analyses: Analyses| Interpreter::new(function, analyses.loops(function));
    let (original, optimized) = (interpreter(old, old_module.analyses()), interpreter(new, new_module.analyses()));
    for input in telling_inputs(source) {
        let ((expected, before), (end, after)) = (original.run(input, |_, _| ()), optimized.run(input, |_, _| ()));
        let agrees = match (expected, end) {
            (End::Undefined | End::TooLong, _) | (End::Cycles(_), End::Cycles(_) | End::TooLong) => true,
            (End::Returned(expected), End::Returned(result)) => {
                refines(expected, result) && same_effects(&before, &after)
            }
            // New blocks can take a long run over the limit.
            (End::Returned(_), End::TooLong) => before.blocks_run > after.blocks_run / 2,
            _ => false,
        };
        assert!(agrees, "with {input:?}, {expected:?} became {end:?}, or an effect differs\n{old}\n{new}");
    }
    changed
}

#[test]
fn value_opt_keeps_results_effects_and_endless_loops() {
    for (family, cases) in [(Family::Any, 15), (Family::Affine, 5)] {
        let (config, changed) = (seeded(cases), Cell::new(0));
        let outcome = TestRunner::new(config.clone()).run(&sources(family), |source| {
            changed.set(changed.get() + u32::from(check(&source)));
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{failure}"));
        println!("changed {} of {}", changed.get(), config.cases);
        assert!(2 * changed.get() >= config.cases, "only {} functions changed", changed.get());
    }
}
