//! The table of passes, and their registration with the host.

use std::rc::Rc;

use polly_llvm::{Analyses, Function, Level, PassBuilder, Remark, RemarkKind};
use polly_polyhedral::Options;

use crate::panics;

/// A name for `-passes=`, and a body that returns whether it changed the function.
type Pass = (&'static str, fn(Function, Analyses, &Options, Level) -> bool);

/// The pass that `-polly` adds to the default pipelines.
const MAIN: Pass = ("polly", optimize);

const PASSES: &[Pass] = &[MAIN];

fn optimize(function: Function, analyses: Analyses, _options: &Options, level: Level) -> bool {
    for nest in analyses.loops(function).top_level() {
        function.emit(&Remark {
            kind: RemarkKind::Analysis,
            pass: "polly",
            name: "Nest",
            location: nest.location(),
            message: format!("loop nest at level {level:?}"),
        });
    }
    false
}

pub fn register(builder: PassBuilder, options: Options) {
    let options = Rc::new(options);
    for &pass in PASSES {
        builder.register_pass(pass.0, guarded(pass, Rc::clone(&options)));
    }
    if options.enabled {
        builder.add_optimizer_early(MAIN.0, guarded(MAIN, options));
    }
}

/// The last line of defence, for panics outside the work on any one region.
fn guarded((name, body): Pass, options: Rc<Options>) -> impl Fn(Function, Analyses, Level) -> bool {
    move |function, analyses, level| {
        panics::catch(|| body(function, analyses, &options, level)).unwrap_or_else(|message| {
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
