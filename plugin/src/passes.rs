//! The table of passes, and their registration with the host.

use std::rc::Rc;

use polly_llvm::{Analyses, Function, Level, PassBuilder, Position, Remark, RemarkKind};
use polly_polyhedral::options::Prints;
use polly_polyhedral::{Allowance, Options};
use polly_transforms::nests::{self, Goal};
use polly_transforms::value_opt::{self, Effort};
use polly_transforms::{addresses, inline, requests};

use crate::{link_time, panics, printers, recipes, selection};

/// A name for `-passes=`, and a body that returns whether it changed the function.
type Pass = (&'static str, fn(Function, Analyses, &Options, Level) -> bool);

/// The pass that `-polly` adds to the default pipelines.
const MAIN: Pass = ("polly", optimize);

const EARLY: Pass = ("polly-early", optimize_early);

const MARK_DEAD_CALLS: Pass = ("polly-mark-dead-calls", |function, analyses, options, _| {
    value_opt::mark_dead_calls(function, analyses, options);
    false
});

const RECORD_OPTIONS: Pass = ("polly-record-options", |function, _, options, _| {
    link_time::record(function, options);
    true
});

const PASSES: &[Pass] = &[
    MAIN,
    EARLY,
    MARK_DEAD_CALLS,
    RECORD_OPTIONS,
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

/// A second copy of a nest is more code, which these levels ask not to have.
fn wants_small_code(function: Function, level: Level) -> bool {
    matches!(level, Level::O1 | Level::Os | Level::Oz)
        || ["optsize", "minsize"].iter().any(|name| function.has_attribute(name))
}

fn optimize(function: Function, analyses: Analyses, options: &Options, level: Level) -> bool {
    let (is_small, may_be_raw) = (wants_small_code(function, level), !level.in_default_pipeline());
    let effort = if is_small { Effort::Shrinking } else { Effort::Frugal };
    let simplified = options.optimize_values && value_opt::run(function, analyses, options, effort, may_be_raw);
    let inlined = options.inline && !is_small && inline::run(function, analyses, options);
    let automatic = || !is_small && nests::run(function, analyses, options, Goal::Optimize, may_be_raw);
    let changed = match options.follows_requests {
        true => requests::run_after(automatic, function, analyses, options, level),
        false => automatic(),
    };
    changed || inlined || simplified
}

/// What this leaves gets another try, and its remarks, at the usual place. So it needs little budget.
fn optimize_early(function: Function, analyses: Analyses, options: &Options, level: Level) -> bool {
    let _allowance = Allowance::new(options.function_budget.div_ceil(4));
    !wants_small_code(function, level) && nests::run(function, analyses, options, Goal::OptimizeEarly, true)
}

fn optimize_at_link(function: Function, analyses: Analyses, options: &Options, level: Level) -> bool {
    let options = link_time::options(function, options).filter(|options| selection::is_selected(function, options));
    options.is_some_and(|options| optimize(function, analyses, &options, level))
}

pub fn register(builder: PassBuilder, options: Options) {
    recipes::register(builder, &options);
    let options = Rc::new(options.settled());
    let add = |at, pass: Pass, options: &Rc<Options>| builder.add_pass(at, pass.0, guarded(pass, Rc::clone(options)));
    for &pass in PASSES {
        builder.register_pass(pass.0, guarded(pass, Rc::clone(&options)));
    }
    // These two also visit the functions that are not selected.
    let shared = Rc::clone(&options);
    let mark_opted_out = move |function, analyses, _| {
        selection::mark_opted_out(function, analyses, &shared);
        false
    };
    let retire_helpers = |function, _, _| {
        polly_transforms::retire_helper(function);
        false
    };
    builder.register_pass("polly-mark-opted-out", mark_opted_out.clone());
    builder.register_pass("polly-retire-helpers", retire_helpers);
    add(Position::AtLink, (MAIN.0, optimize_at_link), &options);
    if !options.enabled {
        if options.jscop.export {
            let looking_only = Options { generates_code: false, ..Options::clone(&options) };
            add(Position::OptimizerEarly, MAIN, &Rc::new(looking_only.settled()));
        }
        return;
    }
    builder.add_pass(Position::Start, "polly-mark-opted-out", mark_opted_out);
    let Prints { detect, scops, dependences, ast } = options.prints;
    let printer =
        |name: &str| *PASSES.iter().find(|pass| pass.0 == format!("print<polly-{name}>")).expect("it is listed");
    let pipeline = [
        (options.runs_early, Position::Start, EARLY),
        (options.optimize_values, Position::EarlySimplification, MARK_DEAD_CALLS),
        (detect, Position::OptimizerEarly, printer("detect")),
        (scops, Position::OptimizerEarly, printer("scops")),
        (dependences, Position::OptimizerEarly, printer("dependences")),
        (ast, Position::OptimizerEarly, printer("ast")),
        (true, Position::OptimizerEarly, MAIN),
        (true, Position::BeforeLink, RECORD_OPTIONS),
    ];
    pipeline.into_iter().filter(|step| step.0).for_each(|(_, at, pass)| add(at, pass, &options));
    // After each run that another may follow.
    for at in options.runs_early.then_some(Position::Start).into_iter().chain([Position::BeforeLink]) {
        builder.add_pass(at, "polly-retire-helpers", retire_helpers);
    }
}

/// Skips the functions that are not selected, and is the last line of defence for panics outside the work on any one region.
fn guarded((name, body): Pass, options: Rc<Options>) -> impl Fn(Function, Analyses, Level) -> bool {
    move |function, analyses, level| {
        if !selection::is_selected(function, &options) {
            return false;
        }
        let _allowance = Allowance::new(options.function_budget);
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
