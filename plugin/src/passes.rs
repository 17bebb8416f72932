//! The table of passes, and their registration with the host.

use std::rc::Rc;

use polly_llvm::{Analyses, Function, Level, PassBuilder, Position, Remark, RemarkKind};
use polly_polyhedral::Options;
use polly_transforms::nests::{self, Goal};
use polly_transforms::value_opt::{self, Effort};
use polly_transforms::{addresses, inline, requests};

use crate::{panics, printers, recipes};

/// A name for `-passes=`, and a body that returns whether it changed the function.
type Pass = (&'static str, fn(Function, Analyses, &Options, Level) -> bool);

/// The pass that `-polly` adds to the default pipelines.
const MAIN: Pass = ("polly", optimize);

const EARLY: Pass = ("polly-mark-dead-calls", |function, analyses, options, _| {
    value_opt::mark_dead_calls(function, analyses, options);
    false
});

const PASSES: &[Pass] = &[
    MAIN,
    EARLY,
    ("polly-loop-transform", requests::run),
    ("polly-inline", |function, analyses, options, _| inline::run(function, analyses, options)),
    ("polly-dce", |function, analyses, options, _| nests::run(function, analyses, options, Goal::RemoveDeadCode, true)),
    ("polly-invariant-load-hoisting", |function, analyses, options, _| {
        nests::run(function, analyses, options, Goal::HoistLoads, true)
    }),
    ("polly-value-opt", |function, analyses, options, _| {
        value_opt::run(function, analyses, options, Effort::Thorough, true)
    }),
    ("polly-address-opt", |function, analyses, _, _| addresses::run(function, analyses)),
    ("print<polly-values>", |function, analyses, options, _| printers::values(function, analyses, options)),
    ("print<polly-detect>", |function, analyses, options, _| {
        printers::print(function, analyses, options, printers::detection)
    }),
    ("print<polly-scops>", |function, analyses, options, _| {
        printers::print(function, analyses, options, printers::scops)
    }),
    ("print<polly-dependences>", |function, analyses, options, _| {
        printers::print(function, analyses, options, printers::dependences)
    }),
    ("print<polly-ast>", |function, analyses, options, _| {
        printers::print(function, analyses, options, printers::programs)
    }),
];

fn optimize(function: Function, analyses: Analyses, options: &Options, level: Level) -> bool {
    // A second copy of a nest is more code, which these levels ask not to have.
    let wants_small_code = matches!(level, Level::O1 | Level::Os | Level::Oz)
        || function.has_attribute("optsize")
        || function.has_attribute("minsize");
    let effort = if wants_small_code { Effort::Shrinking } else { Effort::Frugal };
    let simplified =
        options.optimize_values && value_opt::run(function, analyses, options, effort, !level.in_default_pipeline());
    if wants_small_code {
        return requests::run(function, analyses, options, level) || simplified;
    }
    let inlined = options.inline && inline::run(function, analyses, options);
    let automatic = || nests::run(function, analyses, options, Goal::Optimize, !level.in_default_pipeline());
    requests::run_after(automatic, function, analyses, options, level) || inlined || simplified
}

pub fn register(builder: PassBuilder, options: Options) {
    recipes::register(builder, &options);
    let options = Rc::new(options);
    for &pass in PASSES {
        builder.register_pass(pass.0, guarded(pass, Rc::clone(&options)));
    }
    if options.enabled && options.optimize_values {
        builder.add_pass(Position::EarlySimplification, EARLY.0, guarded(EARLY, Rc::clone(&options)));
    }
    if options.enabled {
        builder.add_pass(Position::AtLink, MAIN.0, guarded(MAIN, Rc::clone(&options)));
        builder.add_pass(Position::OptimizerEarly, MAIN.0, guarded(MAIN, options));
    }
}

/// The last line of defence, for panics outside the work on any one region.
fn guarded((name, body): Pass, options: Rc<Options>) -> impl Fn(Function, Analyses, Level) -> bool {
    move |function, analyses, level| {
        let run =
            || recipes::before(name, function, analyses, &options, level) | body(function, analyses, &options, level);
        panics::catch(run).unwrap_or_else(|message| {
            function.emit(&Remark {
                kind: RemarkKind::Missed,
                pass: "polly",
                name: "InternalError",
                location: None,
                message: format!("internal error in {name}: {message}"),
            });
            // An earlier region may have been changed already.
            true
        })
    }
}
