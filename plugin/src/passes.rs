//! The table of passes, and their registration with the host.

use std::rc::Rc;

use polly_analysis::rejection::Reason;
use polly_analysis::target::is_system_code;
use polly_llvm::{Analyses, Function, Level, PassBuilder, Position, Remark, RemarkKind};
use polly_polyhedral::options::Prints;
use polly_polyhedral::{Allowance, Options};
use polly_transforms::nests::{self, Goal};
use polly_transforms::value_opt::{self, Effort};
use polly_transforms::{addresses, assignments, divisions, inline, requests};

use crate::selection::Selection;
use crate::{link_time, panics, printers, recipes};

#[derive(Clone, Copy)]
enum Body {
    /// Runs on the selected functions, and returns whether it changed one.
    Work(fn(Function, Analyses, &Options, Level) -> bool),
    Printer(printers::Printer),
    /// Runs on all functions, and changes nothing that an analysis sees.
    Upkeep(fn(Function, Analyses, &Selection)),
}

use Body::{Printer, Upkeep, Work};

/// A name for `-passes=`, and what it does.
type Pass = (&'static str, Body);

/// The pass that `-polly` adds to the default pipelines.
const MAIN: Pass = ("polly", Work(optimize));
const EARLY: Pass = ("polly-early", Work(optimize_early));
const MARK_DEAD_CALLS: Pass = (
    "polly-mark-dead-calls",
    Work(|function, analyses, options, _| {
        if folds_values(function, options) {
            value_opt::mark_dead_calls(function, analyses, options);
        }
        false
    }),
);
const RECORD_OPTIONS: Pass = (
    "polly-record-options",
    Work(|function, _, options, _| {
        link_time::record(function, options);
        true
    }),
);
const MARK_OPTED_OUT: Pass =
    ("polly-mark-opted-out", Upkeep(|function, analyses, selection| selection.mark_opted_out(function, analyses)));
const RETIRE_HELPERS: Pass =
    ("polly-retire-helpers", Upkeep(|function, _, _| polly_transforms::retire_helper(function)));
const SPLIT_DIVISIONS: Pass = ("polly-split-divisions", Work(|function, _, _, _| divisions::split_narrow(function)));
const PRINT_DETECT: Pass = ("print<polly-detect>", Printer(printers::detection));
const PRINT_SCOPS: Pass = ("print<polly-scops>", Printer(printers::scops));
const PRINT_DEPENDENCES: Pass = ("print<polly-dependences>", Printer(printers::dependences));
const PRINT_AST: Pass = ("print<polly-ast>", Printer(printers::programs));

const PASSES: &[Pass] = &[
    MAIN,
    EARLY,
    MARK_DEAD_CALLS,
    RECORD_OPTIONS,
    MARK_OPTED_OUT,
    RETIRE_HELPERS,
    SPLIT_DIVISIONS,
    PRINT_DETECT,
    PRINT_SCOPS,
    PRINT_DEPENDENCES,
    PRINT_AST,
    ("polly-loop-transform", Work(requests::run)),
    ("polly-inline", Work(|f, analyses, options, _| inline::run(f, analyses, options))),
    ("polly-lanes", Work(|f, analyses, options, _| nests::run(f, analyses, options, Goal::Lanes, true))),
    ("polly-dce", Work(|f, analyses, options, _| nests::run(f, analyses, options, Goal::RemoveDeadCode, true))),
    (
        "polly-invariant-load-hoisting",
        Work(|f, analyses, options, _| nests::run(f, analyses, options, Goal::HoistLoads, true)),
    ),
    ("polly-value-opt", Work(|f, analyses, options, _| value_opt::run(f, analyses, options, Effort::Thorough, true))),
    ("polly-address-opt", Work(|f, analyses, _, _| addresses::run(f, analyses))),
    ("print<polly-values>", Work(|f, analyses, options, _| printers::values(f, analyses, options))),
];

/// A second copy of a nest is more code, which these levels ask not to have. A profile marks functions `cold`.
fn why_small(function: Function, level: Level) -> Option<Reason> {
    let is_asked = matches!(level, Level::O1 | Level::Os | Level::Oz)
        || ["optsize", "minsize"].iter().any(|name| function.has_attribute(name));
    function.has_attribute("cold").then_some(Reason::ColdFunction).or(is_asked.then_some(Reason::SmallCode))
}

/// An operating system's loops seldom have counters, and the search would be most of what we cost it.
fn folds_values(function: Function, options: &Options) -> bool {
    options.optimize_values && !is_system_code(function)
}

fn optimize(function: Function, analyses: Analyses, options: &Options, level: Level) -> bool {
    let (is_small, may_be_raw) = (why_small(function, level).is_some(), !level.in_default_pipeline());
    nests::record_extents(function, analyses);
    let effort = if is_small { Effort::Shrinking } else { Effort::Frugal };
    let simplified = folds_values(function, options) && value_opt::run(function, analyses, options, effort, may_be_raw);
    let inlined = options.inline && !is_small && inline::run(function, analyses, options);
    let automatic = || match why_small(function, level) {
        Some(why) => (nests::decline_all(function, analyses, options, why), false).1,
        None => nests::run(function, analyses, options, Goal::Optimize, may_be_raw),
    };
    let changed = match options.follows_requests {
        true => requests::run_after(automatic, function, analyses, options, level),
        false => automatic(),
    };
    let assigned = !is_small && assignments::run(function, analyses, options);
    changed || inlined || simplified || assigned
}

/// What this leaves gets another try, and its remarks, at the usual place. So it needs little budget.
fn optimize_early(function: Function, analyses: Analyses, options: &Options, level: Level) -> bool {
    let _allowance = Allowance::new(options.function_budget.div_ceil(4));
    why_small(function, level).is_none() && nests::run(function, analyses, options, Goal::OptimizeEarly, true)
}

fn optimize_at_link(function: Function, analyses: Analyses, options: &Options, level: Level) -> bool {
    let options = link_time::options(function, options).filter(|options| Selection::new(options).includes(function));
    options.is_some_and(|options| optimize(function, analyses, &options, level))
}

pub fn register(builder: PassBuilder, options: Options) {
    recipes::register(builder, &options);
    let setting = Setting::new(options);
    let add = |at, pass: Pass, setting: &Rc<Setting>| builder.add_pass(at, pass.0, guarded(pass, setting));
    PASSES.iter().for_each(|&pass| builder.register_pass(pass.0, guarded(pass, &setting)));
    add(Position::AtLink, (MAIN.0, Work(optimize_at_link)), &setting);
    let options = &setting.options;
    if !options.enabled {
        if options.jscop.export {
            add(Position::OptimizerEarly, MAIN, &Setting::new(Options { generates_code: false, ..options.clone() }));
        }
        return;
    }
    let Prints { detect, scops, dependences, ast } = options.prints;
    // Helpers are retired after each run that another may follow.
    let pipeline = [
        (true, Position::Start, MARK_OPTED_OUT),
        (options.runs_early, Position::Start, EARLY),
        (options.runs_early, Position::Start, RETIRE_HELPERS),
        (options.optimize_values, Position::EarlySimplification, MARK_DEAD_CALLS),
        (detect, Position::OptimizerEarly, PRINT_DETECT),
        (scops, Position::OptimizerEarly, PRINT_SCOPS),
        (dependences, Position::OptimizerEarly, PRINT_DEPENDENCES),
        (ast, Position::OptimizerEarly, PRINT_AST),
        (true, Position::OptimizerEarly, MAIN),
        (true, Position::BeforeLink, RECORD_OPTIONS),
        (true, Position::BeforeLink, RETIRE_HELPERS),
        (true, Position::Last, SPLIT_DIVISIONS),
    ];
    pipeline.into_iter().filter(|step| step.0).for_each(|(_, at, pass)| add(at, pass, &setting));
}

/// What the passes of one pipeline share.
struct Setting {
    options: Options,
    selection: Selection,
}

impl Setting {
    fn new(options: Options) -> Rc<Setting> {
        Rc::new(Setting { selection: Selection::new(&options), options: options.settled() })
    }

    fn run(&self, (name, body): Pass, function: Function, analyses: Analyses, level: Level) -> bool {
        let options = &self.options;
        let _allowance = Allowance::new(options.function_budget);
        match body {
            Upkeep(keep) => (keep(function, analyses, &self.selection), false).1,
            _ if !self.selection.includes(function) => false,
            Printer(show) => printers::print(function, analyses, options, show),
            Work(work) => {
                recipes::before(name, function, analyses, options, level) | work(function, analyses, options, level)
            }
        }
    }
}

/// The last line of defence, for panics outside the work on any one region.
fn guarded(pass: Pass, setting: &Rc<Setting>) -> impl Fn(Function, Analyses, Level) -> bool + use<> {
    let setting = Rc::clone(setting);
    move |function, analyses, level| {
        panics::catch(|| setting.run(pass, function, analyses, level)).unwrap_or_else(|message| {
            function.emit(&Remark {
                kind: RemarkKind::Missed,
                pass: "polly",
                name: "InternalError",
                location: None,
                message: format!("internal error in {}: {message}", pass.0),
            });
            // An earlier region may have been changed already.
            true
        })
    }
}
